"""The host's commands on a ladder whose server is not running."""

import csv
import io
import time
from pathlib import Path

import pytest
from sqlalchemy import select

from referee.errors import ForbiddenError
from referee.ladder.entries import intake
from referee.ladder.ranking import ratings
from referee.ladder.store.tables import Match, Pairing, RatingPoint, Season, Version
from tests.ladder.engine_rows import change
from tests.ladder.host_support import enter, finish, host, host_json, owner_named, queue, rows
from tests.ladder.support import quick_ladder
from tests.support import referee


@pytest.fixture
def ladder():
    ladder = quick_ladder("club", bench=())
    yield ladder
    ladder.db.close()


def standings(*flags):
    return list(csv.DictReader(io.StringIO(host("export", "club", *flags).stdout)))


@pytest.mark.parametrize(
    "words",
    [
        *("status", "pause", "resume", "freeze", "final", "archive", "export", "doctor"),
        *("revoke amber", "unbench mason", "bench mason --reason x", "backup b.zip"),
    ],
)
def test_no_command_makes_a_ladder_of_a_mistyped_folder(words):
    command, *rest = words.split()
    assert "'clbu' holds no ladder" in host(command, "clbu", *rest, status=2).stderr
    assert not list(Path().iterdir())


def test_a_revoked_author_is_shut_out_until_invited_again(ladder):
    enter(ladder, "mine", "Amber")
    host("revoke", "club", " AMBER ")
    with pytest.raises(ForbiddenError, match="revoked"):
        intake.check_may_upload(ladder, owner_named(ladder, "Amber"))
    assert "Revoked: Amber" in host("status", "club").stdout
    host("invite", "club", "amber")
    assert host_json("status", "club")["owners"] == [{"name": "Amber", "revoked": False}]
    assert "nobody named" in host("revoke", "club", "blue\udcff", status=2).stderr


def test_bench_and_unbench(ladder):
    id = enter(ladder, "mine")
    host("bench", "club", "MINE", "--reason", "copied\ncode \x1b[2J\udcff")
    [version] = rows(ladder, Version, id=id)
    assert version.state == "benched"
    assert version.reason == r"The host benched it: copied code \x1b[2J\udcff"
    assert version.reason in host("status", "club").stdout
    host("unbench", "club", "mine")
    assert rows(ladder, Version, id=id, state="active", reason="")

    enter(ladder, "late", state="pending")
    for words, complaint in [
        (("unbench", "mine"), "not benched"),
        (("unbench", "nobody\udcff"), "no bot on this ladder"),
        (("bench", "late", "--reason", "x"), "has not passed its check"),
        (("bench", "mine", "--reason", " "), "give a --reason"),
        (("bench", "mine", "--reason", "x" * 501), "limit of 500"),
    ]:
        assert complaint in host(words[0], "club", *words[1:], status=2).stderr


def test_a_freeze_closes_entries_until_it_is_lifted(ladder):
    amber = owner_named(ladder, "amber")
    assert "Entries closed on" in host("freeze", "club").stdout
    with pytest.raises(ForbiddenError, match="entries closed"):
        intake.check_may_upload(ladder, amber)
    assert host("freeze", "club", "--lift").stdout == "Entries are open.\n"
    intake.check_may_upload(ladder, amber)


@pytest.mark.slow
def test_a_deadline_is_local_unless_it_has_an_offset(ladder):
    zone = {"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}
    said = referee("ladder", "freeze", "club", "--at", "2131-05-30 17:00", env=zone).stdout
    assert said == "Entries close on Wednesday 2131-05-30 at 17:00 CEST (2131-05-30 15:00 UTC).\n"
    for typed in ("2131-05-30T17:00-04:00", " 2131-05-30t21:00z "):
        host("freeze", "club", "--at", typed)
        assert host_json("status", "club")["entries_close_at"] == "2131-05-30T21:00:00+00:00"
    intake.check_may_upload(ladder, owner_named(ladder, "amber"))


def test_a_doubtful_deadline_changes_nothing(ladder):
    for typed, complaint in {
        "friday": "is not a time",
        "": "is not a time",
        "9999-12-31T23:59-23:00": "is not a time",
        "2131-05-30": "start or end",
        "2001-05-30T17:00": "has passed",
    }.items():
        assert complaint in host("freeze", "club", "--at", typed, status=2).stderr
    host("freeze", "club", "--at", "2131-05-30T17:00", "--lift", status=2)
    assert host_json("status", "club")["entries_close_at"] is None


def test_an_archive_keeps_fresh_standings_and_resets_the_season(ladder):
    id = enter(ladder, "mine")
    finish(ladder, queue(ladder, "mine", "mason"))
    ratings.refit(ladder)
    [before] = rows(ladder, Version, id=id)
    finish(ladder, queue(ladder, "mine", "mason"))
    unplayed = queue(ladder, "mine", "random")
    with ladder.db.write() as session:
        session.get_one(Version, id).scouting = {"some": "thing"}
    assert rows(ladder, RatingPoint)

    host("archive", "club", "--name", "Autumn")

    best, *others = standings("--season", 1)
    assert (best["rank"], best["name"], best["games"]) == ("1", "mine", "4")
    assert float(best["rating"]) > before.rating + 1
    assert {row["name"]: row["rank"] for row in others} == {
        "mason": "2",
        "random": "",
        "charlie": "",
    }
    now = {row["name"]: (row["rating"], row["games"], row["state"]) for row in standings()}
    assert now.pop("mason") == ("1000.0", "0", "active")
    assert now == dict.fromkeys(("mine", "random", "charlie"), ("", "0", "active"))
    assert not rows(ladder, Pairing) + rows(ladder, RatingPoint)
    assert rows(ladder, Match, id=unplayed, state="void")
    assert len(rows(ladder, Match, state="done")) == 2
    assert [(s.name, s.paused) for s in rows(ladder, Season)] == [("Autumn", False), ("", False)]
    with ladder.db.read() as session:
        assert not any(session.scalars(select(Version.scouting)))
    assert "the current one is 2" in host("export", "club", "--season", 3, status=2).stderr


def test_a_pause_outlasts_the_season_and_a_freeze_does_not(ladder):
    finish(ladder, queue(ladder, "random", "mason"))
    host("pause", "club")
    host("freeze", "club")
    assert "paused until you resume" in host("archive", "club").stdout
    status = host_json("status", "club")
    assert (status["season"], status["paused"], status["entries_close_at"]) == (2, True, None)


def test_a_season_without_a_match_is_never_archived(ladder):
    assert "season 1 has had no match" in host("archive", "club", status=2).stderr
    finish(ladder, queue(ladder, "random", "mason"))
    host("archive", "club")
    waiting = queue(ladder, "random", "mason")
    for flags in ([], ["--force"], ["--name", "Autumn"]):
        assert "1 is archived already" in host("archive", "club", *flags, status=2).stderr
    assert [season.paused for season in rows(ladder, Season)] == [False, False]
    assert rows(ladder, Match, id=waiting, state="queued")


def test_a_closing_time_that_has_passed_stays(ladder):
    def closes_at():
        return rows(ladder, Season)[0].entries_close_at

    host("freeze", "club", "--at", "2131-05-30T17:00Z")
    host("freeze", "club")
    assert closes_at() <= time.time()
    change(ladder, Season, 1, entries_close_at=1e9)
    for words in (["freeze"], ["final", "--top", 2, "--samples"], ["freeze"]):
        said = host(words[0], "club", *words[1:]).stdout
        assert closes_at() == 1e9
    assert "2001-09-09" in said


def test_names_stay_text_in_a_spreadsheet(ladder):
    enter(ladder, "+1+1", "@Zoë, the 2nd", rating=-12.34)
    finish(ladder, queue(ladder, "+1+1", "mason"))
    [row] = [row for row in standings() if row["kind"] == "hosted"]
    assert (row["name"], row["owner"], row["rating"]) == ("'+1+1", "'@Zoë, the 2nd", "-12.3")


@pytest.mark.slow
def test_the_doctor_passes_a_working_sandbox():
    report = host_json("doctor")
    assert report["takes_uploads"]
    assert {"network", "memory"} <= {check["name"] for check in report["protections"]}
    assert [check["name"] for check in report["toolchains"]][:2] == ["python", "typescript"]


@pytest.mark.slow
def test_the_doctor_fails_without_a_sandbox_and_names_the_fixes():
    settings = {
        "sandbox": {"extra_paths": [str(Path("no-compiler").absolute())]},
        "web": {"public_url": "http://spades.example.org"},
        "remote": {"port": 8443, "certificate": "a.pem", "private_key": "b.pem"},
        "disk": {"max_mb": 10**9},
    }
    quick_ladder("club", settings).db.close()
    Path("club").chmod(0o755)
    said = " ".join(host("doctor", "club", status=1).stdout.split())
    for advice in (
        *("FAILED sandbox", "must be a full path that exists", "uploads are refused"),
        *("use a TLS proxy", "PEM files", "lower [disk] max_mb", "chmod 700"),
    ):
        assert advice in said
