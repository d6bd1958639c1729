"""Every reader refuses a game that contradicts itself."""

from functools import reduce
from operator import getitem

import pytest

import referee
from referee.analysis.summarise import summarise_records
from referee.matches.settings import Settings
from referee.records.consistency import _adds_up
from referee.viewer.page import render_page
from tests.records.games import make_header, play_game, save

OTHER = {"NS": "EW", "EW": "NS"}.get


@pytest.mark.parametrize(
    ("forfeit_at", "place", "change", "words"),
    [
        (None, ["winner"], OTHER, "the winner is recorded as"),
        ((1, 9), ["winner"], OTHER, "the winner is recorded as"),
        (None, ["end"], lambda _: "forfeit", "the end is recorded as"),
        ((1, 9), ["faults"], lambda _: [], "exactly one fault"),
        ((1, 9), ["faults", 0, "decision"], lambda n: n + 1, "the fault is recorded for"),
        (None, ["hands", 1, "score", "NS"], lambda n: n + 1, "the record has score"),
        (None, ["hands", 2, "bags", "EW"], lambda n: n + 1, "the record has bags"),
        (None, ["hands", 0, "tricks", "N"], lambda n: n + 1, "the record has tricks"),
        (None, ["hands"], lambda hands: hands[:2], "the game goes on"),
        (None, ["seats", "N"], lambda _: "mine", "seat N is"),
        (None, ["pair"], lambda _: 1, "pair is 1"),
    ],
)
def test_a_contradiction_is_named(forfeit_at, place, change, words):
    header = make_header(2)
    first, line = play_game(header, 0), play_game(header, 1, forfeit_at)
    assert _adds_up(line, header.rules), "a sound game must not need the slow check"
    holder = reduce(getitem, place[:-1], line)
    holder[place[-1]] = change(holder[place[-1]])
    path = save(header, first, line)
    for read in (
        lambda: list(referee.read_record(path)),
        lambda: summarise_records([path], False, Settings()),
        lambda: summarise_records([path, path], False, Settings()),
        lambda: render_page(path, game=0),
    ):
        with pytest.raises(referee.RefereeError, match=f"m.jsonl: game 1.*{words}"):
            read()
