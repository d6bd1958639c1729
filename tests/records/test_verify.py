import copy
import hashlib
import io
import json
from dataclasses import replace
from functools import reduce
from operator import getitem

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from referee.errors import InputError, RefereeError
from referee.game.schedule import Schedule
from referee.records.reader import RecordError, find_game
from referee.records.rerun import Rerun
from referee.records.verify import Verified, verify_record
from referee.viewer.terminal import print_replay
from spades_sdk import Card, Rules
from spades_sdk.deals import Dealer
from tests.records.games import make_header, play_game, save
from tests.support import referee, run_inside

HEADER = make_header(deals=(Dealer("given").deal(0, 0),))
KEY_HASH = hashlib.sha256(b"spades-key:42").hexdigest()
WHOLE = play_game(HEADER, 1)
FORFEIT = play_game(HEADER, 1, (1, 21))
RULES = st.builds(
    Rules,
    target=st.integers(1, 200),
    floor=st.none() | st.integers(-200, 0),
    max_hands=st.integers(1, 4),
    blind_nil=st.booleans(),
    cap_team_bid=st.booleans(),
    forced_lead_breaks_spades=st.booleans(),
    failed_nil_tricks=st.sampled_from(["bags", "partner", "ignored"]),
    bag_limit=st.integers(1, 10),
)
DELETE = object()


def changed(data, path, value):
    data = copy.deepcopy(data)
    parent = reduce(getitem, path[:-1], data)
    if value is DELETE:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return data


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from paths_in(value[key], (*path, key))


def fault_in(*lines):
    with pytest.raises(RecordError) as caught:
        verify_record(save(*lines))
    return str(caught.value)


@given(RULES, st.booleans(), st.integers(0, 3), st.tuples(st.integers(0, 4), st.integers(0, 55)))
def test_every_real_game_verifies(rules, duplicate, number, forfeit_at):
    header = make_header(rules=rules, duplicate=duplicate)
    game = play_game(header, number, forfeit_at)
    hands, forfeits = len(game["hands"]), int(game["end"] == "forfeit")
    assert verify_record(save(header, game)) == Verified(1, hands, forfeits, 3, None, KEY_HASH)
    assert verify_record(save(replace(header, schedule=None), game)).missing_games == 0


def test_a_tournament_reuses_its_deals_in_every_match():
    header = make_header(schedule=Schedule((tuple("abab"), tuple("acac")), 2, False))
    games = [{**play_game(header, number), "match": number // 2} for number in range(4)]
    assert verify_record(save(header, *games)).games == 4
    assert "match is 0" in fault_in(header, {**games[3], "match": 0})


def test_steps_come_with_the_state_before_them():
    rerun = Rerun(FORFEIT, HEADER)
    steps = []
    for step in rerun:
        game = rerun.game
        assert step[:3] == (len(game.hands) - 1, game.hand.decision, game.turn)
        assert not isinstance(step.move, Card) or step.move in game.hand.position.legal
        steps.append(step)
    assert (len(steps), steps[-1].move, rerun.game.outcome.end) == (56 + 22, None, "forfeit")


def test_a_revoke_is_named_by_game_hand_and_card():
    rerun = Rerun(WHOLE, HEADER)
    for step in rerun:
        position = rerun.game.hand.position
        barred = set(position.hand(step.seat)) - set(position.legal)
        if step.hand == 1 and position.trick and barred:
            break
    plays = WHOLE["hands"][1]["plays"].split()
    plays[step.decision - 4] = card = str(min(barred))
    message = fault_in(HEADER, changed(WHOLE, ("hands", 1, "plays"), " ".join(plays)))
    assert f"game 1, hand 1, trick {step.decision // 4} (decision {step.decision})" in message
    assert f"{'NESW'[step.seat]} played {card}, but holds" in message


@pytest.mark.parametrize(
    ("game", "path", "value", "message"),
    [
        (WHOLE, ("game",), 4, "game 4: the schedule has only 4 games"),
        (WHOLE, ("pair",), 1, "pair is 1, but the schedule has 0"),
        (WHOLE, ("seats", "W"), "mason", 'seat W is "mason", but the schedule has "mine"'),
        (WHOLE, ("hands", 1, "dealer"), "S", "hand 1: the dealer is recorded as S, but N deals"),
        (WHOLE, ("hands", 0, "deal"), WHOLE["hands"][1]["deal"], "from the given deals"),
        (WHOLE, ("hands", 1, "deal"), WHOLE["hands"][0]["deal"], "from the seed"),
        (WHOLE, ("hands", 1, "plays"), "ZZ", "'ZZ', which is not a card"),
        (WHOLE, ("hands", 1, "plays"), WHOLE["hands"][1]["plays"] + " SA", "after the last trick"),
        (WHOLE, ("hands", 1, "plays"), WHOLE["hands"][1]["plays"][:-3], "scored, but its play"),
        (WHOLE, ("hands", 1, "tricks", "N"), 13, "hand 1: the record has tricks N 13"),
        (WHOLE, ("hands", 1, "score", "NS"), 999, "hand 1: the record has score NS 999"),
        (WHOLE, ("hands", 1, "bags", "NS"), 11, "hand 1: the record has bags NS 11"),
        (WHOLE, ("hands", 2), DELETE, "the game goes on"),
        (WHOLE, ("hands",), [], "no hands"),
        (WHOLE, ("hands",), WHOLE["hands"] * 2, "hand 3: the game had already ended"),
        (WHOLE, ("end",), "target", "recorded as target"),
        (WHOLE, ("winner",), None, "the winner is recorded as nobody"),
        (WHOLE, ("faults",), FORFEIT["faults"], "played to its end"),
        (FORFEIT, ("faults",), [], "exactly one fault"),
        (FORFEIT, ("faults", 0, "decision"), 20, "(decision 21): the hand stops"),
        (FORFEIT, ("hands", 1, "bids", "W"), DELETE, "W has no bid"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_false_record_is_refused(game, path, value, message):
    assert message in fault_in(HEADER, changed(game, path, value))


def test_bids_are_held_to_the_rules():
    header = make_header(rules=Rules(max_hands=1, blind_nil=False, cap_team_bid=True))
    game = play_game(header, 0)
    for bids, message in [({"N": "blind_nil"}, "N bid blind nil"), ({"N": 7, "S": 7}, "S bid 7")]:
        game["hands"][0]["bids"].update(bids)
        assert message in fault_in(header, game)


def test_no_single_fact_of_a_game_can_be_changed_unnoticed():
    rivals = {"N": "E", "E": "S", "S": "W", "W": "N", "NS": "EW", "EW": "NS", "nil": 1}
    for game in (WHOLE, FORFEIT):
        for path in paths_in(game):
            value = reduce(getitem, path, game)
            # Nothing follows from a fault's words, or from the bids of a hand that is not scored.
            if "detail" in path or (game is FORFEIT and path[:3] == ("hands", 1, "bids")):
                continue
            if isinstance(value, int | str):
                other = value + 1 if isinstance(value, int) else rivals.get(value, value[:-1])
                assert "game" in fault_in(HEADER, changed(game, path, other))


NOTED = {**FORFEIT, "notes": [{"hand": 0, "decision": 5, "text": "hm"}], "think_us": {"N": [5]}}
LINES = json.loads(json.dumps([HEADER.to_json(), NOTED]))
JSON = st.recursive(
    st.sampled_from([None, True, -1, 0, 13, 2**53 - 1, 2**64, 10**400, "N", "nil", "\ud800", ""])
    | st.floats()
    | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("NESW"), inner),
    max_leaves=4,
)


@pytest.mark.slow
@settings(max_examples=600)
@given(st.sampled_from(list(paths_in(LINES))), st.just(DELETE) | JSON)
def test_any_change_gives_a_result_or_a_message(path, value):
    record = save(*changed(LINES, path, value))
    screen = io.StringIO()
    try:
        verify_record(record)
        header, line = find_game(record)
        print_replay(Console(file=screen), line, header)
    except RefereeError as error:
        assert str(error).startswith("m.jsonl") and len(str(error)) < 300
    else:
        assert b"by forfeit" in screen.getvalue().encode()


def test_the_command_warns_of_a_torn_line_and_missing_games():
    path = save(HEADER, WHOLE, play_game(HEADER, 0))
    path.write_bytes(path.read_bytes()[:-20])
    done = referee("verify", path)
    assert done.stdout == f"m.jsonl: verified 1 game (3 hands, 0 forfeits)\nkey hash: {KEY_HASH}\n"
    assert "line 3 is torn" in done.stderr and "missing 3 of 4" in done.stderr


def test_a_key_hash_vouches_for_the_seed_and_so_for_every_deal():
    header = make_header()
    path = save(header, play_game(header, 0))
    assert "as promised" in run_inside("verify", path, "--key-hash", f" {KEY_HASH.upper()}").stdout
    assert KEY_HASH in run_inside("verify", path, "--key-hash", "0" * 64, status=1).stderr
    with pytest.raises(InputError, match="64 hexadecimal digits"):
        verify_record(path, "")
    with pytest.raises(RefereeError, match="given deals"):
        verify_record(save(HEADER, WHOLE), KEY_HASH)


def test_the_command_tells_a_false_record_from_no_record():
    assert (
        "game 1" in run_inside("verify", save(HEADER, {**WHOLE, "end": "floor"}), status=1).stderr
    )
    assert "not a record" in run_inside("verify", save(WHOLE), status=2).stderr
