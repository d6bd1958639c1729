# ruff: noqa: F811
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from referee.game.schedule import Schedule
from referee.records.rerun import Rerun
from tests.browser import chromium, page  # noqa: F401
from tests.records.games import make_header, play_game
from tests.viewer.pages import MARKUP, match_lines, visit

RANKS = [*map(str, range(2, 11)), "jack", "queen", "king", "ace"]


def spoken(cards):
    return sorted(f"{RANKS[card.rank - 2]} of {card.suit.name.lower()}" for card in cards)


def test_every_position_of_a_hand_is_the_engines(page):
    header, lines = match_lines(2)
    visit(page, header, lines, "#hand=1&decision=0")
    drawn = page.evaluate(
        """() => Array.from({length: 56}, () => {
            const names = (kind) => [...document.querySelectorAll(kind)].map((c) => c.ariaLabel);
            const seen = [names(".legal").sort(), names(".chosen"), names(".trick").sort()];
            dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
            return seen;
        })"""
    )
    rerun, expected = Rerun(lines[0], header), []
    for step in rerun:
        position = rerun.game.hand.position
        if step.hand == 1 and step.decision >= 4:
            trick = position.trick or position.plays[-4:]
            expected.append([spoken(position.legal_cards), spoken([step.move]), spoken(trick)])
    assert drawn[4:] == expected
    page.keyboard.press("End")
    hand = lines[0]["hands"][1]
    totals = [str(score).replace("-", "\N{MINUS SIGN}") for score in hand["score"].values()]
    expect(page.locator(".total")).to_have_text(totals)
    expect(page.locator(".tally b:last-child")).to_have_text([*map(str, hand["tricks"].values())])


def test_controls_move_and_the_address_follows(page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    visit(page, *match_lines(), game=2)
    page.get_by_label("Next hand").click()
    page.get_by_label("Decision").fill("20")
    page.keyboard.press("ArrowDown")
    page.get_by_label("Step back").click()
    expect(page).to_have_url(re.compile("game=2&hand=1&decision=23"))
    page.reload()
    expect(page.locator("#where")).to_have_text("decision 23")
    page.keyboard.press("Space")
    expect(page).to_have_url(re.compile("decision=(2[6-9]|[3-5].)"))
    page.get_by_label("Pause").click()
    expect(page.get_by_label("Play", exact=True)).to_be_visible()
    assert all(url.startswith("file:") for url in requests)


def test_a_seat_sees_only_what_it_knew(page):
    header, lines = match_lines(2)
    lines[0]["notes"] = [{"hand": 0, "decision": 4, "text": "north's plan"}]
    visit(page, header, lines, seat=1)
    expect(page.locator(".card.back")).to_have_count(52)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".card:not(.back)[data-seat=East]")).to_have_count(13)
    expect(page.locator(".card.back")).to_have_count(39)
    expect(page.locator(".legal, .note, .noted, .chip")).to_have_count(0)
    page.get_by_label("Whose cards").select_option("All cards open")
    expect(page.locator(".note")).to_have_text("north's plan")


def test_a_swing_opens_both_tables(page):
    visit(page, *match_lines(6))
    page.get_by_role("link", name="Both tables").click()
    largest = page.locator("#list tbody a").first
    text = largest.inner_text()
    largest.click()
    expect(page.locator("#swing")).to_contain_text(text)
    north = page.locator(".plate[data-seat=North] .name")
    expect(north).to_have_text(["mine", "mason"])


def test_a_link_leads_back(page):
    Path("match.html").write_text("<h1>The match</h1>")
    visit(page, *match_lines(2), back=(MARKUP, 'match.html?"><img src=x>'))
    assert page.locator("img").count() == 0
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("heading")).to_have_text("The match")


def test_a_link_to_a_missing_game_says_so(page):
    visit(page, *match_lines(2), "#game=77&hand=-4&decision=x&view=?")
    expect(page.get_by_role("alert")).to_contain_text("Game 77 is not here")
    expect(page.locator(".status b").first).to_have_text("Game 0 · Hand 0")


@pytest.mark.parametrize("width", [375, 1280])
def test_markup_stays_text_and_fits_the_screen(page, width):
    header = make_header(schedule=Schedule(((MARKUP, "x" * 70) * 2,), 2))
    lines = [play_game(header, 0, (1, 9)), play_game(header, 1)]
    lines[0]["notes"] = [{"hand": 0, "decision": 0, "text": MARKUP}]
    lines[0]["faults"][0].update(detail=MARKUP, trace=MARKUP)
    lines[0]["think_us"] = {"N": [12_345]}
    page.set_viewport_size({"width": width, "height": 700})
    visit(page, header, lines)
    assert page.title().startswith(MARKUP)
    expect(page.locator(".note")).to_have_text(MARKUP)
    expect(page.locator(".commentary").first).to_contain_text("12.3 ms")
    page.keyboard.press("PageDown")
    page.keyboard.press("End")
    expect(page.locator(".commentary .fault")).to_contain_text(f"forfeits (timeout): {MARKUP}")
    expect(page.locator(".commentary pre")).to_have_text(MARKUP)
    for view in ("Both tables", "Games", "Hands", "Summary", "Table"):
        link = page.get_by_role("link", name=view, exact=True)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        assert MARKUP in page.locator("main").inner_text()
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_policy_stops_any_other_script(chromium):
    with chromium.new_context() as context:
        tab = context.new_page()
        visit(tab, *match_lines(2))
        ran = tab.evaluate(
            """() => {
                const script = document.createElement("script");
                script.textContent = "window.ran = true";
                document.body.append(script);
                return "ran" in window;
            }"""
        )
    assert not ran
