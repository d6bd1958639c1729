"""A new version against the one that it replaced, with real bot processes."""

import asyncio
import copy
import gzip
import json
import re
from dataclasses import replace

import pytest
from sqlalchemy import update

from referee.ladder.engine.admission import Admission, store_verdict
from referee.ladder.engine.comparisons import findings
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.playing import MatchRunner
from referee.ladder.engine.results import PlayedMatch, Transcript, store
from referee.ladder.engine.scheduler import Scheduler
from referee.ladder.store import disk
from referee.ladder.store.tables import Match, MatchState, Version
from referee.seats.sizing import Lanes
from tests.ladder.engine_rows import read
from tests.ladder.support import bearer
from tests.ladder.web_support import SOURCE, Web, web_fixture  # noqa: F401

pytestmark = pytest.mark.xdist_group("ladder-comparisons")


def mason_but(body):
    return SOURCE.replace(b"run(Mason)", f"class Mine(Mason):\n    {body}\nrun(Mine)".encode())


def replace_version(web, source=SOURCE + b"#", pace=0.5):
    ids = []
    for content in (SOURCE, source):
        ids.append(web.upload(web.red, "mine", content).json()["id"])
        store_verdict(web.ladder, ids[-1], "", pace)
    return ids


def start(web):
    # A comparison waits a minute for its version's first rated match, which these never queue.
    with web.ladder.db.write() as session:
        session.execute(update(Match).values(created_at=Match.created_at - 60))
    return Scheduler(web.ladder, plays_uploads=True).start_next(Lanes.of_cluster(1))


def play(web):
    disk.enforce_cap(web.ladder)
    match = start(web)
    runner = MatchRunner(web.ladder, Machines(web.ladder, None, None, cores=1), gate=None)
    played = asyncio.run(runner.play(match, lambda _: None))
    store(web.ladder, match, played)
    return match, played


def comparison(web, id):
    return web.client.get(f"/api/v1/versions/{id}").json()["comparison"]


@pytest.fixture(scope="module")
def worse(tmp_path_factory):
    web = Web(tmp_path_factory.mktemp("worse") / "ladder")
    ids = replace_version(web, mason_but("def bid(self, view): return 12"))
    yield web, ids, *play(web)
    web.ladder.db.close()


@pytest.mark.slow
def test_a_worse_version_is_called_worse_and_no_rating_moves(worse):
    web, (old, new), match, _ = worse
    found = comparison(web, new)
    assert (found["verdict"], found["sentence"]) == ("worse", "v2 is worse than v1.")
    assert found["elo"]["high"] < 0
    assert found["ledger"][0]["contracts_set"] < -100
    assert comparison(web, old) is None
    for id in (old, new):
        detail = web.client.get(f"/api/v1/versions/{id}").json()
        assert (detail["games"], detail["scouting"], detail["head_to_head"]) == (0, None, [])
    done = read(web.ladder, Match, match.id)
    assert (done.first_forfeits, done.second_forfeits) == (0, 0)


@pytest.mark.slow
def test_the_worst_hands_are_the_replay_s_and_link_to_it(worse):
    web, (_, new), match, _ = worse
    hands = comparison(web, new)["worst_hands"]
    links = re.findall(r"replay#view=pair&amp;game=(\d+)", web.client.get("/bots/mine").text)
    assert [*map(int, links)] == [hand["game"] for hand in hands] and len(hands) == 5
    page = web.client.get(f"/matches/{match.id}/replay").text
    games = json.loads(re.search(r'id="replay"[^>]*>(.*?)</script>', page, re.S)[1])["games"]
    for hand in hands:
        game = next(game for game in games if game["number"] == hand["game"])
        side = 1 if game["teams"][0] == "mine v2" else -1
        assert side * game["swings"][hand["hand"]] == hand["points"] < 0


@pytest.mark.slow
def test_the_public_record_has_no_notes_at_either_table(worse):
    web, _, match, _ = worse
    path = f"/api/v1/matches/{match.id}/record"
    assert b"counts" in gzip.decompress(web.client.get(path, headers=bearer(web.red)).content)
    assert b"counts" not in gzip.decompress(web.client.get(path).content)


@pytest.mark.slow
def test_each_verdict_needs_its_evidence(worse):
    _, _, match, played = worse
    header, games = played.transcript.header, played.transcript.games

    def verdict(games, forfeits=0, header=header):
        return findings(header, games, ("v2", "v1"), forfeits)["verdict"]

    few = {game: games[game] for game in range(4)}
    assert verdict(few) == "too_few_games"
    assert verdict(few, len(games) - 4) == "forfeits"
    turned = replace(header.schedule, lineups=((match.second.label, match.first.label) * 2,))
    assert verdict(games, header=replace(header, schedule=turned)) == "better"
    alike = copy.deepcopy(games)
    for line in alike.values():
        line["second_table"]["hands"] = line["hands"]
    assert verdict(alike) == "identical"
    alike[0] = games[0]
    assert verdict(alike) == "too_close"


@pytest.mark.slow
def test_an_upload_is_timed_and_one_that_plays_alike_is_called_identical(web):
    store_verdict(web.ladder, web.upload(web.red, "mine").json()["id"], "", 2.0)
    new = web.upload(web.red, "mine", SOURCE + b"#").json()["id"]
    admission = Admission(web.ladder, Machines(web.ladder, None, None, cores=1))
    asyncio.run(admission.admit(admission.next_version(())))
    assert read(web.ladder, Version, new).seconds_per_game > 0
    assert "v2 is waiting to play v1" in web.client.get("/bots/mine").text
    play(web)
    assert comparison(web, new)["verdict"] == "identical"


@pytest.mark.slow
def test_a_version_that_forfeits_its_comparison_gives_way_to_the_old_one(web):
    old, new = replace_version(web, mason_but("def bid(self, view): raise KeyError('private')"))
    match, _ = play(web)
    assert [read(web.ladder, Version, id).state for id in (old, new)] == ["active", "benched"]
    found, done = comparison(web, new), read(web.ladder, Match, match.id)
    assert (found["verdict"], found["elo"]) == ("forfeits", None)
    assert (done.first_forfeits, done.second_forfeits) == (match.games, 0)
    record = web.client.get(f"/api/v1/matches/{match.id}/record").content
    assert b"private" not in gzip.decompress(record)


@pytest.mark.slow
def test_the_old_version_is_never_benched_by_a_comparison(web, worse):
    old, new = replace_version(web)
    match = start(web)
    web.client.post(f"/api/v1/versions/{old}/activate", headers=bearer(web.red))
    transcript = Transcript(worse[3].transcript.header, web.ladder.folder.root, print)
    store(web.ladder, match, PlayedMatch(transcript, match.second, True, "It would not start."))
    assert read(web.ladder, Version, old).state == "active"
    assert read(web.ladder, Match, match.id).second_forfeits == match.games
    assert comparison(web, new)["sentence"].endswith(f"v1 forfeited {match.games}.")


@pytest.mark.slow
def test_a_match_that_is_stopped_keeps_its_logs(web):
    _, new = replace_version(web, mason_but("print('awake', flush=True)"))
    match = start(web)
    web.change(Match, match.id, state=MatchState.VOID, note="It was stopped.")
    runner = MatchRunner(web.ladder, Machines(web.ladder, None, None, cores=1), gate=None)

    async def stop_after_a_game():
        task = asyncio.create_task(runner.play(match, lambda _: task.cancelling() or task.cancel()))
        await asyncio.wait([task])
        assert task.cancelled()

    asyncio.run(stop_after_a_game())
    log = web.client.get(f"/api/v1/matches/{match.id}/logs/{new}", headers=bearer(web.red))
    assert "awake" in log.text
    assert comparison(web, new)["sentence"] == "v2 was not compared with v1. It was stopped."


@pytest.mark.parametrize(
    ("pace", "games", "state"),
    [(0.01, 200, "queued"), (2, 10, "queued"), (30, 2, "queued"), (250, 2, "void")],
)
def test_it_is_sized_by_time(web, pace, games, state):
    found = comparison(web, replace_version(web, pace=pace)[1])
    assert (found["games"], found["state"], found["verdict"]) == (games, state, None)
    assert ("33 minutes" in found["sentence"]) == (state == "void")
