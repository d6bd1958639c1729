import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import InputError
from referee.game.deal_file import MAX_DEAL_FILE_BYTES, MAX_DEALS, load_deals
from referee.game.rules_file import load_rules, parse_rules
from referee.text import read_toml
from spades_sdk import DECK, Rules
from spades_sdk.deals import Dealer
from spades_sdk.pbn import format_deal, parse_deal

DEALS = tuple(Dealer("files").deal(sequence, 0) for sequence in range(3))
ONE, TWO, THREE = map(format_deal, DEALS)
SAVED_AS = pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")],
)


def write(text, encoding="utf-8", newline="\n"):
    Path("input").write_text(text, encoding=encoding, newline=newline)
    return Path("input")


def refusal(load, text):
    with pytest.raises(InputError) as caught:
        load(write(text))
    message = str(caught.value)
    assert message.startswith("input") and "\n" not in message
    return message


@SAVED_AS
def test_every_rule_is_read(encoding, newline):
    text = """# Café rules
        Target = 300
        floor = -200
        max_hands = 9

        blind_nil = false
        blind_nil_min_deficit = 0
        cap_team_bid = true
        forced_lead_breaks_spades = true
        failed_nil_tricks = "Partner"
        bag_limit = 5
        bag_penalty = 0
        min_team_bid = 4
        ten_for_200 = true
        bidding = "Suicide"
    """
    values = asdict(load_rules(write(text, encoding, newline))).values()
    assert list(values) == [300, -200, 9, False, 0, True, True, "partner", 5, 0, 4, True, "suicide"]


def test_rules_survive_a_table_with_unset_keys():
    assert parse_rules(asdict(Rules()), "x") == load_rules(write("")) == Rules()
    with pytest.raises(InputError, match=r"x: target must .* not null"):
        parse_rules({"target": None}, "x")


@pytest.mark.parametrize(
    ("key", "low", "high"),
    [
        ("target", 1, 1_000_000),
        ("floor", -1_000_000, 499),
        ("max_hands", 1, 1000),
        ("blind_nil_min_deficit", 0, 1_000_000),
        ("bag_limit", 1, 1000),
        ("bag_penalty", 0, 1_000_000),
    ],
)
def test_the_range_of_each_number(key, low, high):
    for value in (low, high):
        assert getattr(load_rules(write(f"{key} = {value}")), key) == value
    for value in (low - 1, high + 1, "true", "1.5", '"5"', "[1]", "2020-01-01", "0x" + "f" * 9000):
        assert key in refusal(load_rules, f"{key} = {value}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("targit = 1", "unknown key 'targit'; did you mean target?"),
        ("[rules]\ntarget = 1", "remove [rules]"),
        ('["a\\nb"]', "no sections"),
        ("blind_nil = 1", "blind_nil must be true or false, not 1"),
        ('failed_nil_tricks = "a\\nb"', '"bags", "partner" or "ignored"'),
        ("target = 100\nfloor = 100", "floor (100) must be below target (100)"),
        ("target: 5", "line 1"),
    ],
)
def test_bad_rules_are_named(text, message):
    assert message in refusal(load_rules, text)


@pytest.mark.parametrize(
    ("variant", "texts"),
    [
        ("jokers", ["jokers = true", "useJokers = false", "[jokers]", "deck = 'Joker-Joker-Ace'"]),
        ("deuces", ["deuces_high = true", "two_of_diamonds = true", "twos-high = true"]),
        ("passing", ["blind_nil_pass = 2", "nil_exchange = 1", "swap_cards = 2", "passing = 1"]),
        ("two teams", ["solo = true", "mode = 'Cut-throat'", "players = 3", "teams = false"]),
        ("unless", ["blind_six = true", "nil_bonus = 50", "blind_nil_bonus = 1", "boston = 1"]),
    ],
)
def test_a_variant_is_not_taken_for_a_misspelt_key(variant, texts):
    for text in texts:
        message = refusal(load_rules, text)
        assert "variant is not supported" in message and variant in message


@pytest.mark.parametrize(
    ("text", "help"),
    [
        ("whiz = true", 'write bidding = "whiz"'),
        ("Play_Mirrors = 1", 'write bidding = "mirror"'),
        ("variant = 'Suicide'", 'write bidding = "suicide"'),
        ("bidding = 'wiz'", '"whiz" or "suicide"'),
        ("bidding = 'solo'", "not supported"),
        ("tenFor200 = true", "did you mean ten_for_200"),
        ("minimum_team_bid = 4", "did you mean min_team_bid"),
        ("bidding = 'mirror'\nmin_team_bid = 4", "no legal bid; lower min_team_bid"),
    ],
)
def test_a_house_rule_that_is_written_wrongly_gets_help(text, help):
    assert help in refusal(load_rules, text)


@SAVED_AS
def test_one_deal_a_line(encoding, newline):
    text = f'# Café\n{ONE}  ; first\n\n  {TWO.lower().replace("t", "10")}\t\n"{THREE}"'
    assert load_deals(write(text, encoding, newline)) == DEALS


@SAVED_AS
def test_a_pbn_file(encoding, newline):
    text = f"""% PBN 2.1
[Event "Café; {{the \\"big\\" one"]
[Date "2020.01.02"] [Site "192.168.100.200"] [Generator "Dealer 1.2.3.4a"]
[Board "1"] [Deal "{ONE}"]
[Auction "N"]
1S Pass 4S {{a comment
[Deal "{THREE}"]
}} AP
; [Deal "{THREE}"]

[deal  "{TWO}" ]
[OptimumResultTable "Declarer;Denomination\\2R;Result\\2R"]
N NT 7
[Deal "#"]
"""
    assert load_deals(write(text, encoding, newline)) == DEALS[:2]


def test_repeats_and_unknown_deals_are_left_out_and_counted():
    north, east, south, west = ONE[2:].split()
    values = [ONE, f"E:{east} {south} {west} {north}", f"N:{north} - {south}\n{west}"]
    values += ["", "#", "?", f"N:{north} - - -", f"##{TWO}"]
    said = []
    text = "".join(f'[Deal\n"{value}"\n]\n' for value in values)
    assert load_deals(write(text), said.append) == DEALS[:2]
    assert "skipped 4 deals" in said[0] and "dropped 2 repeated deals" in said[1]
    assert "(lines 11, 14, 17, 20)" in said[0] and "(lines 4, 7)" in said[1]


@pytest.mark.parametrize(
    "line",
    [
        f'[Dael "{TWO}"]',
        f'[Board "2" [Deal "{TWO}"]',
        f'[Event "Club night [Deal "{TWO}"]',
        f'[Event "Club night\n{TWO}"]',
        f"2. {TWO}",
        f"Board 2: {TWO.lower().replace('t', '10')}",
        TWO[2:],
        TWO.replace(".", ","),
    ],
)
def test_a_deal_that_cannot_be_read_after_a_tag_is_named_by_its_line(line):
    assert refusal(load_deals, f'[Deal "{ONE}"]\n{line}\n').startswith("input, line 2: ")


AROUND_DEALS = ['[Deal "', '[Site "', '"]', "2. ", *'[]{}"#;%,\t\n ']


@given(*[st.lists(st.sampled_from(AROUND_DEALS), max_size=4).map("".join)] * 2)
def test_a_deal_is_read_or_a_line_is_named(before, after):
    said = []
    try:
        deals = load_deals(write(f'[Deal "{ONE}"]{before}{TWO}{after}'), said.append)
    except InputError as error:
        assert ", line " in str(error)
    else:
        line = 1 + before.count("\n")
        assert deals == DEALS[:2] or f"comments of input (line {line})" in said[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("hello", "a deal starts with N:"),
        (TWO.rsplit(" ", 1)[0], "4 hands"),
        (TWO.replace("A", "", 1), "has 12 cards"),
        (TWO.replace("A", "X", 1), "'X'"),
        (TWO.replace("A", "K", 1), "dealt twice"),
        (f'[Deal "{TWO}"', "a tag is written"),
        (f"[Deal “{TWO}”]", "straight quotes"),
        (f'[Board "2"] Deal "{TWO}"]', "tag is written"),
        ('[Deal "x"]', "a deal starts with N:"),
        ("{ oops", "never closed"),
    ],
)
def test_a_bad_deal_is_named_by_its_line(line, message):
    text = refusal(load_deals, f"{ONE}\n\n{line}\n{THREE}\n")
    assert text.startswith("input, line 3: ") and message in text


def test_the_limits_of_a_deal_file():
    assert "no deals" in refusal(load_deals, '% nothing\n[Board "1"]\n')
    assert "line 100001: more than 100,000" in refusal(load_deals, f"{ONE}\n" * (MAX_DEALS + 1))
    assert "larger than" in refusal(load_deals, " " * (MAX_DEAL_FILE_BYTES + 1))
    with pytest.raises(InputError, match="cannot read absent"):
        load_deals(Path("absent"))


@given(st.permutations(DECK), st.integers(0, 3))
def test_a_deal_reads_the_same_from_any_seat(deck, first):
    deal = tuple(bytes(sorted(deck[seat::4])) for seat in range(4))
    hands = format_deal(deal)[2:].split()
    assert parse_deal(f"{'NESW'[first]}:{' '.join(hands[first:] + hands[:first])}") == deal


@given(st.lists(st.sampled_from([ONE, '[Deal "', '"]', *'[]{}"#;\n ']) | st.text(max_size=3)))
def test_any_deal_file_gives_whole_deals_or_a_message(pieces):
    try:
        deals = load_deals(write("".join(pieces)))
    except InputError as error:
        assert "line" in str(error)
    else:
        assert {bytes(sorted(b"".join(deal))) for deal in deals} == {bytes(DECK)}


def test_no_break_spaces_from_a_web_page_read_as_spaces():
    Path("rules.toml").write_text("target\N{NO-BREAK SPACE}= 300", encoding="utf-8")
    assert load_rules(Path("rules.toml")).target == 300


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_a_no_break_space_in_a_string_is_kept(quote):
    text = f"# it's\na\xa0= {quote}x\xa0#y{quote}\xa0\n" + 'b = "\\"\xa0"\xa0'
    assert read_toml(write(text)) == {"a": "x\xa0#y", "b": '"\xa0'}


@pytest.mark.parametrize("value", ["ò┯", "⛅Ūh", "⊚Ƞd", "→", "€", "±5%", "“q”"])
@SAVED_AS
def test_short_text_with_symbols_is_read_as_it_was_saved(value, encoding, newline):
    value = value.encode(encoding, errors="ignore").decode(encoding)
    for text in (f"a = '{value}'", f'a = "{value}"\nrun = "python bot.py"\n'):
        assert read_toml(write(text, encoding, newline))["a"] == value


def test_playing_built_in_bots_does_not_load_pydantic():
    program = (
        "import sys, referee.matches.child, referee.matches.runner, referee.records.writer\n"
        "from referee.bots.naming import resolve_bots\n"
        "resolve_bots(['mason', 'random']); sys.exit('pydantic_core' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
