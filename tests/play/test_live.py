"""A live game's turns, hints and taking back, through its routes."""

import asyncio
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.playing.hints import Coach
from referee.playing.live import Pace
from referee.processes.loop import run_blocking
from referee.records.verify import verify_record
from referee.seats.launch import Launcher
from referee.seats.listener import Listener
from referee.viewer.page import render_page
from spades_bots.mason import Mason
from spades_sdk import Bot, Rules
from tests.play.tables import as_bot, table
from tests.support import read_record, run_inside

MASON, RECORD = as_bot(Mason, "mason"), Path("p.jsonl")
ONE_HAND, NO_BLIND = Rules(max_hands=1), Rules(max_hands=2, blind_nil=False)


def on_the_loop(test):
    def run():
        run_blocking(test())

    return run


def recorded(path=RECORD):
    verify_record(path)
    return read_record(path)[1][0]


class Valuer(Bot):
    """Later choices are worth more."""

    def play(self, view):
        choices = view.legal_cards or view.legal_bids
        for worth, choice in enumerate(choices):
            view.report(choice, points=10 * worth)
        return choices[0]

    bid = play


def coach(bot_class, listener=None):
    return Coach(as_bot(bot_class, "coach"), Launcher(30), listener or Listener())


@on_the_loop
async def test_a_double_tap_plays_one_card():
    async with table(NO_BLIND, MASON, [2]) as (_, pages):
        ask = (await (page := pages[2]).choose("3"))["ask"]
        taps = [{"turn": ask["turn"], "choice": card} for card in ask["legal"][:1] * 3]
        answers = await asyncio.gather(*(page.client.post("choice", json=tap) for tap in taps))
        assert sorted(answer.status_code for answer in answers) == [204, 409, 409]
        late = (await page.ask(ask["turn"]))["legal"][0]
        await page.post("choice", 409, turn=ask["turn"], choice=late)
        assert page.state["hands"][0]["turns"].count(2) == 2


@on_the_loop
async def test_each_other_card_has_its_reason_and_is_refused_with_it():
    async with table(NO_BLIND, MASON, [2]) as (_, pages):
        state = await (page := pages[2]).choose("3")
        ask = state["ask"]
        assert {*ask["legal"], *ask["refused"]} == set(state["hands"][0]["deal"][2])
        card, why = next(iter(ask["refused"].items()))
        assert why.startswith("You must follow suit")
        refusal = await page.post("choice", 409, turn=ask["turn"], choice=card)
        assert refusal.json() == {"detail": why}
        await page.post("choice", 409, turn=ask["turn"], choice="3")
        await page.choose()


@on_the_loop
async def test_cards_are_face_down_until_blind_nil_is_declined_which_stands():
    async with table(ONE_HAND, MASON, [2]) as (_, pages):
        page = pages[2]
        assert (await page.ask())["kind"] == "blind_nil"
        assert all(b'"deal":["","","",""]' in each for each in page.states.values())
        state = await page.choose("no blind nil")
        assert len(state["hands"][0]["deal"][2]) == 13
        assert "seen your cards" in state["takeBack"]["why"]
        await page.post("take-back", 409, turn=state["ask"]["turn"])


@settings(max_examples=4)
@given(st.lists(st.integers(0, 3), min_size=4, max_size=16), st.integers(0, 3))
def test_moves_that_are_taken_back_leave_no_trace_but_the_count(tmp_path_factory, detours, seat):
    async def play(path, detours):
        async with table(ONE_HAND, MASON, [seat], "2", path) as (_, pages):
            state = await (page := pages[seat]).choose("no blind nil")
            for count in [*detours, *[0] * 14][:14]:
                before, count = state, count * (len(state["hands"][0]["plays"]) < 36)
                for _ in range(count):
                    state = await page.choose(state["ask"]["legal"][0])
                for _ in range(count):
                    await page.post("take-back", turn=(turn := state["ask"]["turn"]))
                    await page.ask(turn)
                    state = page.state
                assert state["hands"] == before["hands"]
                state = await page.choose()
        line = recorded(path)
        line["think_us"] = {seat: len(times) for seat, times in line["think_us"].items()}
        return line | {"cpu_us": None}

    folder = tmp_path_factory.mktemp("records")
    plain, winding = (run_blocking(play(folder / n, d)) for n, d in (("a", []), ("b", detours)))
    assert len(winding.pop("taken_back", [])) >= sum(detours[:4])
    assert winding == plain and plain["end"] == "max_hands"


@on_the_loop
async def test_a_bot_forgets_what_was_taken_back_and_nothing_else():
    class Counter(Bot):
        def __init__(self):
            self.hands, self.tricks = 0, None

        def on_hand_end(self, result):
            self.hands += 1

        def bid(self, view):
            self.tricks = 0
            return 3

        def play(self, view):
            assert (self.hands, self.tricks) == (view.hand_number, 13 - len(view.hand))
            self.tricks += 1
            return view.legal_cards[0]

    async with table(NO_BLIND, as_bot(Counter), [2], record=RECORD) as (_, pages):
        page = pages[2]
        for _ in range(14):
            await page.choose()
        await page.post("go-on", hand=0)
        assert "no move in this hand" in (await page.until(lambda s: s["ask"]))["takeBack"]["why"]
        for _ in range(4):
            state = await page.choose()
        await page.post("take-back", turn=state["ask"]["turn"])
        await page.ask(state["ask"]["turn"])
        for _ in range(11):
            await page.choose()
    assert (recorded()["faults"], len(recorded()["taken_back"])) == ([], 1)


def test_the_record_and_its_readers_tell_of_hints():
    async def play():
        async with table(NO_BLIND, MASON, [2], record=RECORD, coach=coach(Valuer)) as (_, pages):
            ask = (await (page := pages[2]).choose("3"))["ask"]
            assert "only one choice" in (await page.post("hint", 409, turn=ask["turn"])).text
            ask = (await page.choose())["ask"]
            for _ in range(2):
                await page.post("hint", turn=ask["turn"])
            hint = (await page.until(lambda state: state["hint"]["opinion"]))["hint"]
            assert [value[0] for value in hint["opinion"]["values"]] == ask["legal"][::-1]
            state = await page.choose()
            assert state["hint"]["opinion"] is None
            await page.post("take-back", turn=state["ask"]["turn"])
            await page.ask(state["ask"]["turn"])
            assert not any(b'"values"' in each for each in pages[None].states.values())

    run_blocking(play())
    assert recorded()["hints"] == recorded()["taken_back"] == [{"hand": 0, "decision": 10}]
    told = "a person saw 1 hint and took back 1 move"
    assert told in render_page(RECORD) and told in run_inside("stats", RECORD).stderr
    header, line = RECORD.read_text().splitlines()
    wrong = json.loads(line) | {"hints": [{"hand": 1, "decision": 6}]}
    RECORD.write_text(f"{header}\n{json.dumps(wrong)}\n")
    assert "help in hand 1" in run_inside("verify", RECORD, status=1).stderr


@on_the_loop
async def test_the_game_waits_for_no_coach_and_outlives_one():
    class Slow(Launcher):
        async def __aenter__(self):
            await may_start.wait()
            return await super().__aenter__()

    class Broken(Valuer):
        def play(self, view):
            raise RuntimeError("private")

    may_start, slow = asyncio.Event(), coach(Broken)._replace(launcher=Slow(30))
    async with table(NO_BLIND, MASON, [2], record=RECORD, coach=slow) as (_, pages):
        await (page := pages[2]).post("hint", turn=(await page.ask())["turn"])
        await page.until(lambda state: state["hint"]["thinking"])
        await page.choose("3")
        await page.post("hint", turn=(await page.choose())["ask"]["turn"])
        may_start.set()
        hint = (await page.until(lambda state: state["hint"]["why"]))["hint"]
        assert "coach has failed" in hint["why"] and not hint["thinking"]
        assert (await page.choose())["ask"]
    assert "hints" not in recorded() and b"private" not in b"".join(page.states.values())


@on_the_loop
async def test_with_a_friend_there_is_no_help_and_a_hand_waits_for_both():
    options = {"record": RECORD, "coach": coach(Valuer), "notes_of": ["other"]}
    async with table(NO_BLIND, MASON, [0, 2], **options) as (live, pages):
        turn = (await pages[0].ask())["turn"]
        for route in ("hint", "take-back"):
            assert "alone with bots" in (await pages[0].post(route, 409, turn=turn)).text
        await pages[2].post("choice", 409, turn=turn, choice="3")
        await pages[None].post("choice", 403, turn=turn, choice="3")

        async def play_hand(page):
            for _ in range(14):
                await page.choose()

        await asyncio.gather(play_hand(pages[0]), play_hand(pages[2]))
        await pages[0].post("go-on", hand=0)
        await pages[2].post("go-on", hand=1)
        state = await pages[0].until(lambda state: state["awaited"] == [2])
        assert (state["phase"], len(state["hands"])) == ("scored", 1)
        assert live.notes and not state["hands"][0]["notes"]
    assert (pages[0].state["phase"], len(pages[0].state["hands"])) == ("stopped", 1)
    assert pages[0].state["winner"] is None
    assert [len(hand["plays"].split()) for hand in recorded()["hands"]] == [52, 0]


@on_the_loop
async def test_four_bots_show_every_move_to_an_onlooker():
    async with table(ONE_HAND, MASON, []) as (live, pages):
        live.pace = Pace(0.001, 0.001, 0.001)
        await pages[None].until(lambda state: state["phase"] == "over")
    states = [json.loads(each[6:]) for each in pages[None].states.values()]
    assert {len(state["hands"][0]["turns"]) for state in states} == set(range(57))


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"headers": {"origin": "http://evil.example"}}, 403),
        ({"headers": {"origin": "null"}}, 403),
        ({"headers": {"sec-fetch-site": "same-site"}}, 403),
        ({"headers": {"host": "evil.example", "origin": "http://evil.example"}}, 421),
        ({"headers": {"host": "[:"}}, 421),
        ({"headers": {"content-type": "text/plain"}}, 415),
        ({"url": "../guess/choice"}, 404),
        ({"json": {"turn": 1, "choice": "3" * 20_000}}, 413),
        ({"json": {"turn": 1, "choice": "14"}}, 400),
        ({"json": {"turn": True, "choice": "3"}}, 400),
        (
            {"json": None, "content": "[" * 9_000, "headers": {"content-type": "application/json"}},
            400,
        ),
    ],
)
def test_a_bad_request_changes_nothing(request_, status):
    async def send():
        async with table(NO_BLIND, MASON, [0]) as (live, pages):
            good = {
                "url": "choice",
                "json": {"turn": (await pages[0].ask())["turn"], "choice": "3"},
            }
            assert (await pages[0].client.post(**good | request_)).status_code == status
            assert not live.turn.action.done()
            own = {"host": "192.168.1.5:8000", "origin": "http://192.168.1.5:8000"}
            assert (await pages[0].client.post(**good, headers=own)).status_code == 204

    run_blocking(send())
