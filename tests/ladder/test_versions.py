"""Downloading a version, and the ways that an earlier one becomes active again."""

import asyncio
import io
import random
import time
import zipfile

import pytest

from referee.ladder.admin import commands
from referee.ladder.engine.admission import Admission, store_verdict
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.results import PlayedMatch, Transcript, store
from referee.ladder.engine.seating import header_for, seated
from referee.ladder.entries.download import zipped
from referee.ladder.store import disk
from referee.ladder.store.tables import Match, MatchState, Season, Version
from tests.ladder.engine_rows import read
from tests.ladder.support import bearer
from tests.ladder.web_support import (  # noqa: F401
    SOURCE,
    Web,
    form_token,
    send_form,
    text_of,
    web_fixture,
)
from tests.support import ROOT

pytestmark = pytest.mark.slow


def passed(web, mark, name="mine"):
    id = web.upload(web.red, name, SOURCE + f"# {mark}".encode()).json()["id"]
    store_verdict(web.ladder, id, "")
    return id


def activate(web, id, token=None):
    return web.client.post(f"/api/v1/versions/{id}/activate", headers=bearer(token or web.red))


def states(web):
    return [v["state"] for v in web.client.get("/api/v1/bots/mine").json()["versions"][::-1]]


def fail_to_start(web):
    """Store a match in which the bot's entered version did not start."""
    match = web.queue("mine", "mason")
    web.change(Match, match.id, state=MatchState.RUNNING)
    header = header_for(web.ladder, seated(web.ladder, match.first, match.second), "k", 2)
    transcript = Transcript(header, web.ladder.folder.root, print)
    transcript.bot_printed(match.first.label, f"no {web.ladder.folder.root}/model".encode())
    store(web.ladder, match, PlayedMatch(transcript, match.first, False, "It would not start."))
    return match


def test_a_download_is_the_same_upload_again_and_only_for_its_owner(web):
    with zipfile.ZipFile(upload := io.BytesIO(), "w") as archive:
        archive.writestr("kit/bot.toml", 'name = "mine"\nrun = "./go"')
        archive.writestr("kit/go", "echo")
        archive.writestr("kit/data/\N{BLACK SPADE SUIT}", "")

    def send(content, **params):
        return web.client.post(
            "/api/v1/versions", params=params, content=content, headers=bearer(web.red)
        ).json()["id"]

    id = send(upload.getvalue(), name="mine")
    path = f"/versions/{id}/source"
    copy = web.browser(web.red).get(path)
    assert copy.headers["content-disposition"].endswith("mine-v1.zip")
    assert zipfile.ZipFile(io.BytesIO(copy.content)).getinfo("go").external_attr >> 16 & 0o100
    assert send(copy.content, name="mine") == id
    assert web.client.get(f"/api/v1{path}", headers=bearer(web.red)).content == copy.content
    assert web.client.get(f"/api/v1{path}", headers=bearer(web.blue)).status_code == 403
    assert web.client.get(f"/api/v1{path}").status_code == 401
    assert web.browser(web.blue).get(path).status_code == 403
    assert path not in web.browser(web.blue).get("/bots/mine").text


def test_a_large_file_is_sent_in_small_pieces(tmp_path):
    (tmp_path / "weights").write_bytes(random.Random(1).randbytes(3 * 2**20))
    assert max(map(len, zipped(tmp_path))) < 2**19


def test_an_earlier_version_returns_with_its_rating(web):
    first, second = passed(web, 1), passed(web, 2)
    web.change(Version, first, rating=1100.0, games=40)
    browser = web.browser(web.red)
    page = browser.get("/bots/mine").text
    assert "Make active: v1" in page and "Make active: v2" not in page
    assert send_form(browser, f"/versions/{first}/activate", csrf="stale").status_code == 403
    assert activate(web, first, web.blue).status_code == 403
    assert states(web) == ["superseded", "active"]
    assert send_form(browser, f"/versions/{first}/activate").status_code == 303
    assert states(web) == ["active", "superseded"]
    again = activate(web, first).json()
    assert (again["state"], again["rating"], again["games"]) == ("active", 1100, 40)
    assert activate(web, second).json()["state"] == "active"


def test_a_version_made_active_stays_when_an_earlier_upload_passes_and_its_owner_is_told(web):
    first, _ = passed(web, 1), passed(web, 2)
    third, browser = web.upload(web.red, "mine", SOURCE).json()["id"], web.browser(web.red)
    page = send_form(browser, f"/versions/{first}/activate").headers["location"]
    assert "will not take that one's place" in text_of(browser, page)
    store_verdict(web.ladder, third, "")
    assert states(web) == ["active", "superseded", "superseded"]
    for path in (page, "/account"):
        assert "It passed its check, but you made another" in text_of(browser, path)
    assert "you made" not in text_of(web.client, page)
    assert activate(web, third).json()["state"] == "active"


def test_sending_a_held_upload_again_lets_it_in(web):
    first, _ = passed(web, 1), passed(web, 2)
    third = web.upload(web.red, "mine", SOURCE).json()["id"]
    activate(web, first)
    assert web.upload(web.red, "mine", SOURCE).json()["id"] == third
    assert store_verdict(web.ladder, third, "") == "active"


@pytest.mark.parametrize(
    ("path", "told"),
    [("/account/upload", "nothing was uploaded"), ("/versions/4/activate", "nothing was changed")],
)
def test_a_form_from_a_signed_out_tab_is_said_to_be_lost(web, path, told):
    browser = web.browser(web.red)
    csrf = form_token(browser)
    send_form(browser, "/sign-out")
    answer = send_form(browser, path, csrf=csrf, files={"file": ("mine.py", SOURCE)})
    assert f"You were signed out, so {told}" in text_of(browser, answer.headers["location"])
    assert send_form(browser, "/sign-out").headers["location"] == "/sign-in"


def test_no_note_or_refusal_changes_the_case_of_a_name(web):
    name = "iris the bot"
    id, match = passed(web, 1, name), web.queue(name, "mason")
    failed = web.upload(web.red, name, b"2").json()["id"]
    store_verdict(web.ladder, failed, "no good")
    web.client.post(f"/api/v1/bots/{name}/retire", headers=bearer(web.red))
    red, blue = web.browser(web.red), web.browser(web.blue)
    for page, words in {
        red.get(f"/matches/{match.id}"): "iris the bot v1 was retired.",
        red.get(f"/bots/{name}?version=9"): "has no such version",
        blue.get(f"/versions/{id}/source"): "belongs to somebody else",
        send_form(red, f"/versions/{failed}/activate"): "cannot be made active",
    }.items():
        assert words in page.text and name in page.text and "Iris" not in page.text
    with zipfile.ZipFile(upload := io.BytesIO(), "w") as archive:
        archive.writestr("bot.toml", "run = 3")
    page = send_form(red, "/account/upload", bot=name, files={"file": ("a.zip", upload.getvalue())})
    assert 'role="alert">bot.toml' in page.text


def test_a_version_that_never_passed_or_that_the_host_benched_stays_out(web):
    benched = passed(web, 1)
    commands.bench(web.ladder.folder.root, "mine", "it cheats")
    passed(web, 2)
    failed = web.upload(web.red, "mine", b"3").json()["id"]
    store_verdict(web.ladder, failed, "no good")
    unchecked = web.upload(web.red, "mine", b"4").json()["id"]
    assert "being checked" in activate(web, unchecked).json()["detail"]
    web.client.post("/api/v1/bots/mine/retire", headers=bearer(web.red))
    for id, why in {benched: "host benched", failed: "failed", unchecked: "retired before"}.items():
        assert why in activate(web, id).json()["detail"]
    assert "active" not in states(web)


@pytest.mark.parametrize("column", ["entries_close_at", "final_started_at"])
def test_no_version_is_chosen_once_entries_are_closed(web, column):
    first, _ = passed(web, 1), passed(web, 2)
    web.change(Season, 1, **{column: time.time() - 1})
    assert activate(web, first).status_code == 403
    assert "Make active" not in web.browser(web.red).get("/bots/mine").text


def test_a_retired_bot_returns_only_within_the_limit_on_bots(tmp_path):
    web = Web(tmp_path / "ladder", {"uploads": {"bots_per_owner": 1}})
    first = passed(web, 1)
    web.client.post("/api/v1/bots/mine/retire", headers=bearer(web.red))
    passed(web, 2, "other")
    assert "limit is 1 bot" in activate(web, first).json()["detail"]
    web.client.post("/api/v1/bots/other/retire", headers=bearer(web.red))
    assert activate(web, first).json()["state"] == "active"


def test_good_versions_return_in_turn_and_broken_ones_never(web):
    first, _, third = passed(web, 1), passed(web, 2), passed(web, 3)
    activate(web, first)
    activate(web, third)
    fail_to_start(web)
    assert states(web) == ["active", "superseded", "benched"]
    assert read(web.ladder, Version, third).reason.endswith("start.\nv1 returned in its place.")
    board = web.client.get("/api/v1/leaderboard").json()["bots"]
    assert [bot["id"] for bot in board if bot["name"] == "mine"] == [first]
    fail_to_start(web)
    fail_to_start(web)
    assert states(web) == ["benched"] * 3


def test_the_host_can_unbench_a_version_that_was_set_aside(web):
    passed(web, 1), passed(web, 2)
    fail_to_start(web)
    commands.unbench(web.ladder.folder.root, "mine")
    assert states(web) == ["superseded", "active"]


def test_no_version_returns_in_a_final(web):
    passed(web, 1), passed(web, 2)
    web.change(Season, 1, final_started_at=time.time())
    fail_to_start(web)
    assert states(web) == ["superseded", "benched"]


def test_a_void_match_keeps_its_logs_over_a_restart(web):
    id = passed(web, 1)
    match = fail_to_start(web)
    disk.recover(web.ladder)
    log = web.client.get(f"/api/v1/matches/{match.id}/logs/{id}", headers=bearer(web.red)).text
    stored = read(web.ladder, Match, match.id)
    assert (log, stored.state, stored.stored_bytes) == ("no .../model", "void", len(log))
    assert not web.ladder.folder.record(match.id).exists()


def test_a_bot_that_breaks_near_the_target_fails_and_its_log_leads_with_that(tmp_path):
    web = Web(tmp_path / "ladder", {"rules": {"max_hands": 50}})
    passed(web, 1)
    source = b"""
from spades_sdk import run
from spades_bots.mason import Mason
print("chatter\\n" * 50_000, __file__, flush=True)
class Late(Mason):
    def bid(self, view): return 3 // (max(view.score) < 400)
run(Late)
"""
    id = web.upload(web.red, "mine", source).json()["id"]
    admission = Admission(web.ladder, Machines(web.ladder, None, None, cores=1))
    asyncio.run(admission.admit(admission.next_version(())))
    assert states(web) == ["active", "failed"]
    log = web.client.get(f"/api/v1/versions/{id}", headers=bearer(web.red)).json()["log"]
    assert log.startswith("FAILED   scores ")
    assert 'bot.py", line 6' in log[:1000]
    assert str(tmp_path) not in log and str(ROOT) not in log
