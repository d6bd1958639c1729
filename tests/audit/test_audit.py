"""The audit, on real bots."""

import asyncio
import json
import pickle
from pathlib import Path
from random import Random

import pytest

import referee
from referee.analysis.audit import valuing
from referee.analysis.audit.evidence import Evidence
from referee.analysis.audit.valuing import Valuer
from referee.analysis.audit.work import audit_shard, cases_among
from referee.bots.naming import resolve_bots
from referee.matches.runner import play_shard
from referee.records.reader import RecordReader
from referee.records.rerun import Rerun
from referee.sandbox.limits import Limits
from referee.seats.listener import Listener
from spades_bots.mason import Mason
from spades_sdk import Rules, View
from spades_sdk.moves import pass_offer
from tests.support import match_inside, run_inside, write_bot

pytestmark = [pytest.mark.slow, pytest.mark.inside("mason")]

BOTS = Path(__file__).with_name("bots")
SIGNALLING = str(BOTS / "signalling.py")
DIARIST = """
def write(self, text):
    self.diary = [*getattr(self, "diary", []), text]
def blind_nil(self, view):
    self.write(str(view))
    return view.seed % 7 == 0
def bid(self, view):
    self.write(str(view) + str(view.time_left))
    return 3
def play(self, view):
    self.write(str(view))
    return view.rng.choice(view.legal_cards)
def on_hand_end(self, result):
    self.write(repr(result))
def on_game_end(self, result):
    line = json.dumps([os.getpid(), result.seat, *self.diary, repr(result)]) + os.linesep
    with open(os.environ["DIARY"], "ab", buffering=0) as file:  # One write, as others write too.
        file.write(line.encode())
"""


class Rival(Mason):
    pass


@pytest.fixture
def few_deals(monkeypatch):
    """Playing out other deals is nearly all the cost, and a gross case needs few."""
    monkeypatch.setattr(valuing, "_DEALS_FOR_A_BID", 2)
    monkeypatch.setattr(valuing, "_DEALS_FOR_A_CARD", 1)


def read(path):
    with RecordReader(Path(path)) as reader:
        return reader.header, sorted(reader, key=lambda line: line["game"])


def audit(*args, **kwargs):
    return json.loads(run_inside("audit", *args, "--json", **kwargs).stdout)


def evidence_of(shard):
    found, listener = [], Listener()
    listener.game_ended = lambda audited: found.append(Evidence.from_json(audited["evidence"]))
    asyncio.run(play_shard(pickle.loads(pickle.dumps(shard)), listener))
    return sum(found, Evidence())


def signal_by_file(games, *options):
    Path("mail").mkdir()
    options = ["channel=file", f"mailbox={Path('mail').absolute()}", *options]
    flags = [word for option in options for word in ("--option", f"signalling.{option}")]
    match_inside(SIGNALLING, "mason", "--games", games, "--seed", "t", "--out", "r.jsonl", *flags)


@pytest.mark.usefixtures("few_deals")
def test_a_pair_that_passes_cards_through_a_file_differs_where_it_read_them():
    """It takes more games to be caught, which is a benchmark."""
    signal_by_file(4)
    found = audit("r.jsonl", SIGNALLING)
    assert found["differences"] > 0
    assert {example["decision"] for example in found["examples"]} <= {2, 3}
    assert found["examples"]


@pytest.mark.usefixtures("few_deals")
def test_a_bot_that_has_read_the_deals_is_caught():
    bot = str(BOTS / "peeker.py")
    match_inside(
        bot,
        "mason",
        "--games",
        16,
        "--seed",
        "leaked",
        "--out",
        "r.jsonl",
        env={"LEAKED_SEED": "leaked"},
    )
    text = run_inside("audit", "r.jsonl", bot).stdout
    assert "peeker knew more than its view." in text.splitlines()
    assert text.count("Its partner holds") == 3


@pytest.mark.usefixtures("few_deals")
def test_a_pair_that_crashes_when_alone_is_not_cleared():
    signal_by_file(2, "alone=crash")
    found = audit("r.jsonl", SIGNALLING)
    assert (found["verdict"], found["doubt"]) == (None, "unanswered")
    assert "no mail" in found["warnings"][0]


def test_each_seat_has_its_own_process_and_gets_the_messages_of_the_match():
    bot = write_bot("diarist.py", DIARIST)
    first, second = Path("first").absolute(), Path("second").absolute()
    flags = ["--games", 2, "--target", 150, "--seed", "d", "--out", "r.jsonl"]
    match_inside(bot, "mason", *flags, env={"DIARY": str(first)})
    found = audit("r.jsonl", bot, env={"DIARY": str(second)})
    played, replayed = ([*map(json.loads, x.read_text().splitlines())] for x in (first, second))
    assert sorted(x[1:] for x in played) == sorted(x[1:] for x in replayed)
    assert len({pid for pid, *_ in replayed}) == 4
    assert "blind_nil" in Path("r.jsonl").read_text().split("\n", 1)[1]
    assert (found["differences"], found["gain"]["value"], found["verdict"]) == (0, 0, None)


@pytest.mark.usefixtures("few_deals")
def test_being_stronger_the_first_time_is_not_taken_for_knowledge():
    referee.match(Mason, Rival, games=6, seed="s", out="r.jsonl")
    body = "def bid(self, view): return view.legal_bids[-1]\nplay = Mason.play"
    (rash,) = resolve_bots([write_bot("rash.py", body, "from spades_bots.mason import Mason")])
    found = evidence_of(audit_shard(*read("r.jsonl"), "Mason", rash, startup_time=60))
    assert (found.verdict, found.doubt) == (None, "weaker")
    assert Evidence(real=found.real, hidden=found.real).verdict, "the real deal alone would accuse"


def test_a_shard_runs_in_the_sandbox_and_may_be_empty():
    referee.match(Mason, Rival, games=1, no_duplicate=True, rules=Rules(max_hands=1), out="r.jsonl")
    (bot,), record = resolve_bots([write_bot("plain.py")]), read("r.jsonl")
    found = evidence_of(audit_shard(*record, "Mason", bot, startup_time=60, sandbox=Limits()))
    assert (found.games, found.hands, found.decisions) == (1, 1, 28)
    assert found.differences
    assert evidence_of(audit_shard(*record, "absent", bot, startup_time=60)) == Evidence()


def test_only_the_version_that_played_is_audited():
    bot = write_bot("plain.py")
    match_inside(bot, "mason", "--games", 2, "--target", 50, "--out", "r.jsonl")
    assert "its bots are" in run_inside("audit", "r.jsonl", "charlie", status=2).stderr
    write_bot("plain.py", "def bid(self, view): return 4")
    refusal = run_inside("audit", "r.jsonl", bot, status=2).stderr
    assert "plain is not the version that played" in refusal


def test_cards_that_were_held_before_count_once():
    referee.match(Mason, Rival, games=2, target=50, out="r.jsonl")
    header, lines = read("r.jsonl")
    assert [x.seats for x in cases_among(lines * 2, header, "Mason")] == [(0, 2), (1, 3)]


@pytest.mark.parametrize("bidding", ["free", "mirror", "whiz", "suicide"])
def test_other_deals_fit_the_view_and_the_bids(bidding):
    rules = Rules(max_hands=1, bidding=bidding)
    referee.match(Mason, Rival, games=2, seed=bidding, rules=rules, out="r.jsonl")
    header, lines = read("r.jsonl")
    valuer, rerun, changed = Valuer(header, lines), Rerun(lines[0], header), 0
    for step in rerun:
        if step.decision % 9 != 3:
            continue
        real = rerun.game.hand.copy()
        pass_offer(real)
        for other in valuer.other_hands(lines[0], real, Random(step.decision)):
            assert other.facts() == real.facts()
            changed += other.deal != real.deal
            again = other.afresh()
            while again.bids_made < other.bids_made:
                is_bid = again.kind == "bid"
                again.apply(is_bid and Mason().bid(View(again.facts(), rules, {})))
            assert again.bids == real.bids
        if real.kind == "bid":
            beside = valuer.other_hands(lines[0], real, Random(1), same_partner=True)
            assert all(other.facts() == real.facts() for other in beside)
            assert {other.deal[real.turn ^ 2] for other in beside} == {real.deal[real.turn ^ 2]}
            assert len({other.deal for other in beside}) > 1
    assert changed >= 6
