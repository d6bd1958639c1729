"""`--partner`: the seating, and what is said of such a match."""

import json
from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import referee
from referee.analysis.summarise import summarise_records
from referee.errors import InputError, RefereeError
from referee.game.schedule import Schedule, lineup_against, lineup_of
from referee.matches.roles import roles_at
from referee.matches.settings import Settings
from referee.records.header import Header
from spades_bots.mason import Mason
from spades_bots.novice import Novice
from spades_sdk import Bot, Rules
from tests.support import games_of, run_inside, write_bot

WAYS = pytest.mark.parametrize(
    "way",
    [{}, {"hand_pairs": True}, {"against": Mason}, {"hand_pairs": True, "against": Mason}],
    ids=["duplicate", "hand pairs", "against", "both"],
)


class Modest(Bot):
    def bid(self, view):
        return view.nearest_bid(2)

    def play(self, view):
        return view.legal_cards[0]


class Twin(Modest):
    pass


class Nil(Modest):
    def bid(self, view):
        return 0


class Touchy(Modest):
    """Fails beside a nil, when it also holds the ace of spades in the first hand."""

    def play(self, view):
        if view.bids[view.partner] == view.hand_number == 0 and "SA" in map(str, view.hand):
            raise ValueError
        return view.legal_cards[0]


def play(*bots, **settings):
    usual = {"games": 16, "seed": "1", "rules": Rules(max_hands=2), "partner": Novice}
    return referee.match(*bots, **usual | settings)


def words(text):
    return " ".join(str(text).split())


@st.composite
def schedules(draw):
    way = draw(st.sampled_from(["duplicate", "hand_pairs", "fresh"]))
    lineup, other = lineup_of("A", "B", "C"), None
    if way != "fresh" and draw(st.booleans()):
        lineup, other = (lineup_against(bot, "D", "C") for bot in "AB")
    games = 8 * draw(st.integers(1, 3))
    return Schedule((lineup,), games, way == "duplicate", way == "hand_pairs", other, "C")


@given(schedules())
def test_each_bot_has_every_seat_as_often_and_always_beside_the_partner(schedule):
    seen = Counter()
    for fixture in map(schedule.fixture, range(schedule.games)):
        for seat, bot in enumerate(fixture.seats):
            if bot in "AB":
                assert fixture.seats[seat ^ 2] == "C"
                seen[bot, seat] += 1
    assert len(seen) == 8
    assert len(set(seen.values())) == 1


@given(schedules())
def test_no_process_sits_twice_at_one_deal_and_there_are_no_more_of_them(schedule):
    header = Header(seed="", rules=Rules(), schedule=schedule)
    by_deals = defaultdict(list)
    for fixture in map(schedule.fixture, range(schedule.games)):
        for table in roles_at(fixture, header):
            by_deals[fixture.sequence] += table
    assert all(len(set(each)) == len(each) for each in by_deals.values())
    assert len(set().union(*by_deals.values())) == len(by_deals[0])
    assert Header.from_json(json.loads(json.dumps(header.to_json()))).schedule == schedule


@WAYS
def test_twins_are_exactly_level_and_the_record_says_the_same(way, tmp_path):
    record = tmp_path / "m.jsonl"
    result = play(Mason, Mason, out=record, **way)
    assert (result.games, result.elo.value, result.points_per_hand.value) == (16, 0, 0)
    assert [team.name for team in result.teams] == ["Mason", "Mason-2"]
    assert result.conclusion.startswith("Each played beside Novice.")
    assert repr(result).splitlines()[0].endswith(", each beside Novice")
    assert referee.summary(record).conclusion == result.conclusion
    assert "verified 16 games" in run_inside("verify", record).stdout
    rows = [row for row in referee.hands(record) if row["bot"] == "Mason"]
    assert {row["partner"] for row in rows} == {"Novice"}
    assert {row["seat"] for row in rows} == set("NESW")
    run_inside("replay", record, "--html", tmp_path / "page.html")


@WAYS
def test_the_ledger_says_whose_nils_they_were(way):
    result = play(
        Nil, Modest, partner=Mason, **way | ({"against": Twin} if "against" in way else {})
    )
    ours, theirs = result.ledger
    own, partners = ours["bots"]
    assert (own["name"], partners["name"]) == ("Nil", "Mason")
    assert own["nil"] < 0
    assert own["nil"] + partners["nil"] == pytest.approx(ours["nil"])
    if "against" in way:
        assert "bots" not in theirs
    else:
        assert theirs["bots"][0] == {"name": "Modest", "nil": 0, "blind_nil": 0}
        assert f"bid by Nil / Modest {own['nil']:.1f} 0.0" in words(result)


def test_worst_hands_name_the_bots_of_a_team(tmp_path):
    play(Nil, Modest, partner=Twin, out=tmp_path / "m.jsonl", games=4)
    text = run_inside("replay", tmp_path / "m.jsonl", "--worst", "Nil", "--cause", "nil").stdout
    assert "nil -100 by Nil at " in text
    assert "Twin at " in text


@WAYS
def test_a_partners_forfeit_counts_for_nobody(way, tmp_path):
    record = tmp_path / "m.jsonl"
    result = play(Nil, Nil, partner=Touchy, out=record, games=24, sprt=(0, 10), **way)
    assert 0 < result.games == 24 - result.partner.games_left_out < 24
    assert result.games_left_out == result.partner.games_left_out
    assert not any(sum(team.faults.values()) for team in result.teams)
    assert sum(result.scouting[-1]["faults"].values())
    assert "on deals where Touchy forfeited" in result.conclusion
    assert "forfeit by" not in result.conclusion.replace("forfeits", "forfeit")
    assert referee.summary(record).games == result.games


def test_a_partner_who_fails_beside_one_bot_does_not_lose_it_the_match(tmp_path):
    result = play(Nil, Modest, partner=Touchy, out=tmp_path / "m.jsonl")
    games = games_of(tmp_path / "m.jsonl")
    spoilt = {game["pair"] for game in games if game["faults"]}
    wins = Counter(
        game["seats"][seat]
        for game in games
        for seat in game["winner"] or ""
        if game["pair"] not in spoilt
    )
    assert spoilt
    assert [team.wins for team in result.teams] == [wins["Nil"], wins["Modest"]]


def test_a_tournament_leaves_out_a_partners_forfeits_too():
    settings = {"games": 16, "seed": "1", "rules": Rules(max_hands=2), "partner": Touchy}
    result, alone = referee.tournament([Nil, Modest], **settings), play(Nil, Modest, **settings)
    assert (result.games, result.partner) == (alone.games, alone.partner)
    assert result.partner.games_left_out


def test_in_a_team_of_two_bots_a_forfeit_is_that_of_its_bot():
    result = referee.match(Nil, Modest, Touchy, Modest, games=8, seed=1, rules=Rules(max_hands=2))
    assert "by Touchy." in result.conclusion


def test_an_sprt_decides():
    result = play(Modest, Nil, games=None, sprt=(0, 200))
    assert result.sprt.verdict == "H1"
    assert "partnered itself" not in repr(result)


def test_only_a_win_beside_itself_gets_the_hint():
    assert "--partner novice" in words(play(Modest, Nil, partner=None))
    assert "--partner" not in repr(play(Nil, Modest, partner=None))


def test_four_bots_leave_no_seat_for_a_partner():
    with pytest.raises(InputError, match="give two bots"):
        play(Modest, Twin, Modest, Twin)


@pytest.mark.inside("mason", "novice", "random")
def test_resuming_and_pooling_need_the_same_partner(tmp_path):
    def record(name, **settings):
        play("mason", "random", **{"out": tmp_path / name, "games": 8} | settings)
        return tmp_path / name

    whole, part = record("whole", partner="novice"), record("part", partner="novice", games=2)
    for partner, problem in ((None, "with --partner novice"), ("mason", "the same bots")):
        with pytest.raises(InputError, match=problem):
            referee.match("mason", "random", partner=partner, resume=part)
    referee.match("mason", "random", partner="novice", resume=part, games=8)
    hands = [sorted(tuple(row.values()) for row in referee.hands(each)) for each in (whole, part)]
    assert hands[0] == hands[1]

    other = record("other", partner="novice", seed="2")
    assert summarise_records([whole, other], False, Settings())["games"] == 16
    with pytest.raises(InputError, match="differ in --partner"):
        summarise_records([whole, record("alone", partner=None)], False, Settings())


def test_a_header_cannot_name_another_partner(tmp_path):
    play(Modest, Twin, out=(record := tmp_path / "m.jsonl"), games=2)
    record.write_text(record.read_text().replace('"partner":"Novice"', '"partner":"Twin"'))
    with pytest.raises(RefereeError, match="partner needs a schedule"):
        referee.summary(record)


@pytest.mark.slow
def test_a_broken_partner_is_named_and_the_way_on_keeps_it(tmp_path):
    partner = write_bot(tmp_path / "pal.py", "def bid(self, view): return 99")
    flags = "--partner", partner, "--out", tmp_path / "m.jsonl", "--shared-process"
    said = words(run_inside("match", "random", "random", *flags, status=1).stderr)
    assert "pal is broken" in said
    assert f"--partner {partner}" in said


def test_a_diff_changes_only_the_bots_own_seat(tmp_path):
    record = tmp_path / "d.jsonl"
    settings = {"against": Twin, "games": 4, "seed": 1, "rules": Rules(max_hands=1)}
    result = referee.diff(Modest, Nil, partner=Novice, out=record, **settings)
    assert (result.partner, result.differences, result.positions) == ("Novice", 4, 4 * 14)
    assert {row["seat"] for row in result.top} == set("NESW")
    assert "beside Novice and against Twin" in repr(result)
    assert referee.summary(record).conclusion.startswith("Modest played beside Novice.")


class Bidder(Modest):
    def bid(self, view):
        return int(view.options["bid"])


@pytest.mark.slow
@pytest.mark.parametrize("against", [(), Twin])
@pytest.mark.usefixtures("work_clock")
def test_a_tuning_plays_beside_the_partner(against, tmp_path):
    tables = set()

    class Witness(Modest):
        def bid(self, view):
            return 3

        def play(self, view):
            tables.add((view.bids[view.partner] != 3, view.seat))
            return view.legal_cards[0]

    result = referee.tune(
        Bidder,
        against=against,
        partner=Witness,
        ranges={"bid": (4, 9)},
        options={"Bidder": {"bid": 9}},
        time=600,
        concurrency=1,
        seed=1,
        rules=Rules(max_hands=1),
        out=tmp_path / "t.jsonl",
    )
    assert tables == {(True, seat) for seat in range(4)}
    assert (result.partner, result.against) == ("Witness", ["Twin"] if against else [])
    assert referee.summary(tmp_path / "t.jsonl").partner == "Witness"
