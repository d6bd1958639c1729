# ruff: noqa: F811
"""Nothing on a page reads as something else, and nothing is hidden without a sign."""

import pytest
from playwright.sync_api import expect

from referee.game.schedule import Schedule
from spades_sdk import Rules
from tests.browser import chromium, page  # noqa: F401
from tests.records.games import make_header, play_game
from tests.viewer.pages import long_named_pair, match_lines, visit

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("viewer_reading")]


def test_the_sheet_has_only_the_tricks_that_count_and_strikes_out_a_failed_nil(page):
    header, lines = match_lines(2, rules=Rules(max_hands=8))
    visit(page, header, lines)
    contracts, failed = [], 0
    for hand in lines[0]["hands"]:
        for team in ("NS", "EW"):
            bidders = [seat for seat in team if isinstance(hand["bids"][seat], int)]
            won, bid = (sum(hand[key][seat] for seat in bidders) for key in ("tricks", "bids"))
            contracts.append(f"{won}/{bid}" if bid else "")
            failed += sum(hand["tricks"][seat] > 0 for seat in team if seat not in bidders)
    assert [x.rstrip("+NB") for x in page.locator("#sheet small").all_inner_texts()] == contracts
    assert page.locator("#sheet").get_by_role("img", name="failed").count() == failed > 0


def test_each_fault_at_a_second_table_has_its_own_link(page):
    header = make_header(schedule=Schedule((("a", "b") * 2,), 2, False, hand_pairs=True))
    line, places = play_game(header, 0, (2, 30)), [(0, 9), (2, 6)]
    cuts = [play_game(header, 0, place) for place in places]
    line["second_table"] = {
        "seats": dict(zip("NESW", "baba", strict=True)),
        "hands": [cuts[0]["hands"][0], line["hands"][1], cuts[1]["hands"][2]],
        "faults": [cut["faults"][0] for cut in cuts],
    }
    visit(page, header, [line])
    for (hand, decision), finished in zip(places, ("only one", "neither"), strict=True):
        page.get_by_role("link", name="Games").click()
        page.get_by_role("link", name=f"second table in hand {hand}").click()
        expect(page.locator("#swing")).to_contain_text(f"{finished} table finished it")
        expect(page.locator("#where")).to_have_text(f"decision {decision}")


@pytest.mark.parametrize(("width", "length"), [(1280, 500), (320, 2000)])
def test_words_that_do_not_fit_have_a_button(page, width, length):
    header, lines = match_lines(2)
    lines[0]["notes"] = [{"hand": 0, "decision": 0, "text": "some words" * (length // 10)}]
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, header, lines)
    hidden = "(words) => words.scrollHeight - words.clientHeight"
    assert page.locator(".commentary").first.evaluate(hidden) > 0
    page.get_by_role("button", name="More").press("Enter")
    assert page.locator(".commentary").first.evaluate(hidden) == 0
    page.keyboard.press("ArrowRight")
    expect(page.locator(".more:visible")).to_have_count(0)
    expect(page.get_by_text("decision 1", exact=True)).to_be_visible()


def test_the_closing_box_covers_no_plate(page):
    header = make_header(schedule=Schedule((tuple(letter * 70 for letter in "abcd"),), 2))
    page.set_viewport_size({"width": 320, "height": 800})
    visit(page, header, [play_game(header, 0)], "#hand=2&decision=57")
    expect(page.locator(".verdict h3")).to_contain_text("wins")
    box = page.locator(".verdict").first.bounding_box()
    plates = [plate.bounding_box() for plate in page.locator(".plate:visible").all()]
    top, *others = sorted(plates, key=lambda plate: plate["y"])
    assert top["y"] + top["height"] <= box["y"]
    assert box["y"] + box["height"] <= others[0]["y"]


def test_a_link_to_what_is_not_there_says_so(page):
    visit(page, *long_named_pair())
    for link, notice in [
        ("hand=99", "Hand 99 is not here. This is hand 2."),
        ("decision=-1", "Decision -1 is not here. This is decision 0."),
        ("table=second", "Table second is not here. This is the real game."),
        ("view=tables", "View tables is not here. This is the table."),
        ("bot=9", "Bot 9 is not here. The list has its first choice."),
        ("game=1&hand=2&decision=57&seat=all", ""),
        ("seat=Nord", "Seat nord is not here. This is North's view. A seat is N, E, S, W or all."),
    ]:
        page.evaluate("(link) => { location.hash = link }", link)
        expect(page.locator("#notice")).to_have_text(notice)
    assert page.locator(".card.back").count() >= 39
    page.evaluate("location.hash = 'seat=West'")
    expect(page.get_by_label("Whose cards")).to_have_value("3")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_play_to_come_can_be_read(page, scheme):
    def luminance(colour):
        shares = [int(part) / 255 for part in colour[4:-1].split(",")]
        linear = [x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in shares]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    page.emulate_media(color_scheme=scheme)
    visit(page, *long_named_pair())
    looks = page.locator(".ahead span").evaluate_all(
        """(chips) => chips.map((chip) => [
            getComputedStyle(chip).color,
            getComputedStyle(chip.closest(".won, .panel")).backgroundColor,
            getComputedStyle(chip.parentNode).opacity,
        ])"""
    )
    assert len(looks) == 55
    for *colours, opacity in looks:
        dark, light = sorted(map(luminance, colours))
        assert opacity == "1" and light / dark >= 4.5
