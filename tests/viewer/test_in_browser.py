# ruff: noqa: F811
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from referee.game.schedule import Schedule
from referee.records.rerun import Rerun
from tests.browser import chromium, page  # noqa: F401
from tests.records.games import make_header, play_game
from tests.viewer.pages import MARKUP, V12, V13, long_named_pair, match_lines, visit

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("viewer")]

RANKS = [*map(str, range(2, 11)), "jack", "queen", "king", "ace"]


def spoken(cards):
    return sorted(f"{RANKS[card.rank - 2]} of {card.suit.name.lower()}" for card in cards)


def test_every_position_of_a_hand_is_the_engines(page):
    header, lines = match_lines(2)
    visit(page, header, lines, "#hand=1&decision=0")
    drawn = page.evaluate(
        """() => Array.from({length: 56}, () => {
            const names = (kind) =>
                [...document.querySelectorAll(kind)].map((card) => card.ariaLabel.split(",")[0]);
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
    # East is not sent its cards until it is to play one.
    expect(page.locator(".plate[data-seat=East]")).to_contain_text("blind nil")
    expect(page.locator(".card.back")).to_have_count(52)
    expect(page.locator(".legal, .note, .noted, .chip")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".card:not(.back)[data-seat=East]")).to_have_count(13)
    expect(page.locator(".card.back")).to_have_count(38)
    page.keyboard.press("ArrowLeft")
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


def test_both_tables_say_whose_view_each_is(page):
    visit(page, *long_named_pair(), "#view=pair&decision=9&seat=E")
    expect(page.locator(".caption span")).to_have_text(
        [f"As East saw it: {V13}", f"As East saw it: {V12}"]
    )
    expect(page.locator("#swing")).to_contain_text("Neither saw the other table")
    expect(page.locator("#swing")).not_to_contain_text("team-red")
    expect(page.locator("#list tr")).to_have_count(0)
    page.keyboard.press("End")
    expect(page.locator("#swing")).to_contain_text(" to team-red")


@pytest.mark.parametrize(("asked", "backs"), [("blind_nil", 52), ("bid", 39)])
def test_a_fault_at_the_offer_leaves_the_cards_covered(page, asked, backs):
    header, lines = long_named_pair((1, 0))
    lines[0]["faults"][0]["asked"] = asked
    visit(page, header, lines, "#hand=1&seat=E")
    expect(page.locator(".plate.forfeits")).to_have_attribute("data-seat", "East")
    expect(page.locator(".card.back")).to_have_count(backs)
    expect(page.get_by_text("had not been sent its cards")).to_have_count(int(backs == 52))


def test_a_seats_score_sheet_is_the_same_whatever_is_to_come(page):
    def beside():
        return page.locator(".beside").inner_html(), page.locator("#scrubber").get_attribute("max")

    visit(page, *long_named_pair((1, 30)), "#hand=1&decision=20&seat=S")
    before_a_forfeit = beside()
    page.goto("about:blank")
    header, lines = long_named_pair()
    visit(page, header, lines, "#hand=1&decision=20&seat=S")
    assert beside() == before_a_forfeit
    expect(page.locator("#sheet b")).to_have_count(2)
    page.keyboard.press("End")
    score = abs(lines[0]["hands"][1]["score"]["EW"])
    expect(page.locator("#sheet .current b").last).to_contain_text(str(score))


def test_a_forfeit_has_its_team_its_winner_and_the_last_note(page):
    header, lines = long_named_pair((1, 4))
    lines[0]["notes"] = [{"hand": 1, "decision": n, "text": f"idea {n}"} for n in (0, 1)]
    visit(page, header, lines, "#hand=1")
    page.locator("#plays").get_by_role("link", name="forfeit").click()
    expect(page.locator("#sheet .current td")).to_have_text(["1", "", "wins", "", "forfeit", ""])
    expect(page.locator(".winner")).to_have_text(f"{V12} (N/S) wins by forfeit.")
    expect(page.locator(".note")).to_have_text("idea 0")
    page.get_by_label("Whose cards").select_option("As South saw it")
    expect(page.locator(".note")).to_have_count(0)


def test_the_other_table_goes_on_after_a_forfeit(page):
    visit(page, *long_named_pair((1, 6)), "#view=pair&game=0&hand=1&decision=6")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".status span")).to_have_text(["Trick 1", re.compile("Trick 2")])
    for game, decision in ((0, 6), (1, 8)):
        link = page.get_by_role("link", name=f"Game {game} alone")
        own = f"#view=table&game={game}&hand=1&decision={decision}&seat=all"
        expect(link).to_have_attribute("href", own)
    page.keyboard.press("PageDown")
    expect(page.locator(".status b:visible")).to_have_text(["Game 1 · Hand 2"])
    expect(page.locator("#swing")).to_contain_text(f"Game 0 ended in hand 1: {V12} wins by forfeit")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".status b:visible")).to_have_text(["Game 0 · Hand 1", "Game 1 · Hand 1"])


def test_a_phone_shows_names_results_and_the_note(page):
    def in_view(locator):
        """For each element: is the far end of its text on the screen, with nothing over it?"""
        return locator.evaluate_all(
            """(all) => all.map((element) => {
                const text = document.createRange();
                text.selectNodeContents(element);
                const {right, bottom} = [...text.getClientRects()].pop();
                return element.contains(document.elementFromPoint(right - 2, bottom - 4));
            })"""
        )

    header, lines = long_named_pair((1, 6))
    lines[0]["notes"] = [{"hand": 0, "decision": 4, "text": "a note of some length, " * 5}]
    page.set_viewport_size({"width": 390, "height": 664})
    visit(page, header, lines, "#decision=4")
    assert in_view(page.locator(".note, .total, .team .name, #title")) == [True] * 6
    page.locator(".plate[data-seat=South]").evaluate("(e) => e.scrollIntoView({block: 'center'})")
    endings = page.locator(".plate .stem + span")
    expect(endings).to_have_text(["v12", "v13"] * 2)
    assert in_view(endings) == [True] * 4
    page.get_by_role("link", name="Games").click()
    expect(page.locator("#list td")).to_have_count(12)
    assert in_view(page.locator("#list td")) == [True] * 12


def test_a_lead_begins_its_trick_and_a_score_is_explained(page):
    header, lines = long_named_pair()
    visit(page, header, lines, "#decision=8")
    expect(page.locator(".status span")).to_contain_text("Trick 2")
    expect(page.locator(".commentary").first).to_contain_text("took trick 1 and will lead")
    page.keyboard.press("End")
    reasons = page.locator(".reasons").all_inner_texts()
    shares = [re.findall(r"[-+]\d+", line.replace("\N{MINUS SIGN}", "-")) for line in reasons]
    assert [sum(map(int, each)) for each in shares] == [*lines[0]["hands"][0]["score"].values()]
    starred = ["*" in total for total in page.locator("#sheet .current b").all_inner_texts()]
    assert ["bag penalty" in line for line in reasons] == starred != [False, False]
    expect(page.locator("#sheet")).to_contain_text("every 3 bags cost 100")


def test_enter_on_a_link_keeps_the_keyboards_place(page):
    visit(page, *long_named_pair())
    for region, place in (("#plays", "decision=21&"), ("#sheet", "view=table&game=0&hand=2&")):
        link = page.locator(f"{region} a[href*='{place}']")
        link.press("Enter")
        expect(page.locator(f"{region} :is(.now, .current a)[href*='{place}']")).to_be_focused()
        page.keyboard.press("ArrowRight")
        expect(link).to_be_focused()
    page.get_by_role("link", name="Games").click()
    page.get_by_role("link", name="Game 1").press("Enter")
    expect(page.locator("main")).to_be_focused()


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
    with chromium.contexts[0].new_page() as tab:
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
