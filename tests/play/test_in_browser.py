"""The live table's page, in real browsers, against `referee play --web`."""

# ruff: noqa: F811
import re
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from referee.viewer.page import render_page
from tests.browser import chromium, new_tab, page  # noqa: F401
from tests.firefox import firefox
from tests.play.test_web_command import serving
from tests.records.games import save
from tests.support import read_record, wait_until, write_bot
from tests.viewer.pages import MARKUP, match_lines

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("table")]

# The page's clock runs at `rate`, so that a test neither waits for the cards nor races them.
CLOCK = """{
    const [real, wait] = [performance.now.bind(performance), setTimeout];
    let [shown, last] = [0, real()];
    window.rate = 100;
    performance.now = () => (shown += rate * -(last - (last = real())));
    const timers = new Map();
    let count = 0;
    window.setTimeout = (action, delay) => {
        const [id, due] = [++count, performance.now() + delay];
        const look = () => timers.has(id) && (performance.now() < due ? wait(look, 10) : action());
        // Renewing the stream keeps to real time.
        timers.set(id, delay < 10_000 ? wait(look) : wait(() => timers.has(id) && action(), delay));
        return id;
    };
    window.clearTimeout = (id) => timers.delete(id);
}"""
# Chooses as soon as it may, until a result is up. Each try through Playwright would cost more.
PLAY_ON = """() => {
    const choices = "#offer:not([hidden]) button, .legal, #bid:not([hidden]) button:nth-child(4)";
    const timer = setInterval(() => {
        if (!document.getElementById("result").hidden) clearInterval(timer);
        else document.querySelector(choices)?.click();
    }, 20);
}"""
# Counts the points down the middle of each card's strip, and across it, that a tap would reach.
TARGETS = """(cards) => cards.map((card) => {
    const box = card.getBoundingClientRect();
    const hits = (x, y) => Number(card.contains(document.elementFromPoint(x, y)));
    const run = (length, at) => Array.from({length}, (_, n) => at(n)).reduce((a, b) => a + b);
    return Math.min(
        run(box.width, (n) => hits(box.left + n, box.top + 22)),
        run(box.height, (n) => hits(box.left + 22, box.top + n)),
    );
})"""


def sit(tab, client, width=1280, height=800):
    tab.set_viewport_size({"width": width, "height": height})
    tab.emulate_media(reduced_motion="reduce")
    tab.add_init_script(CLOCK)
    tab.goto(str(client.base_url))


def table_with(rules, *bots, **options):
    Path("rules.toml").write_text(rules)
    return serving("--rules", "rules.toml", *bots, **options)


def labels(locator):
    return locator.evaluate_all("(all) => all.map((each) => each.ariaLabel)")


def last_hand(client):
    return client.get("state").json()["hands"][-1]


def test_two_people_play_a_whole_game_while_a_third_looks_on(chromium, page):
    bot = write_bot("noisy.py", f"def bid(self, view): view.note({MARKUP!r}); return 3")
    with (
        table_with("max_hands = 2", bot, "human", bot, links=3) as (process, (east, south, rail)),
        new_tab(chromium) as friend,
        new_tab(chromium) as onlooker,
    ):
        sit(page, south)
        sit(friend, east, 320, 568)
        sit(onlooker, rail, 390, 760)
        expect(friend.get_by_role("button", name="See my cards")).to_be_visible()
        expect(page.locator("#prompt")).to_have_text("Waiting for East (human)…")
        for tab in (page, friend, onlooker):
            expect(tab.locator(".card.back")).to_have_count(52)
            expect(tab.get_by_role("button", name="Hint")).to_be_hidden()
        friend.get_by_role("button", name="See my cards").click()
        expect(friend.locator("#bid")).to_be_visible()
        sizes = friend.locator("button.held, #bid button").evaluate_all(TARGETS)
        assert len(sizes) == 13 + 14
        assert min(sizes) >= 38
        assert friend.evaluate("document.documentElement.scrollHeight") == 568
        expect(onlooker.locator(".card.back")).to_have_count(52)
        onlooker.goto("about:blank")

        for tab in (page, friend):
            tab.evaluate(PLAY_ON)
        page.get_by_role("button", name="Next hand").click()
        expect(page.locator("#prompt")).to_have_text("Waiting for East (human)…")
        friend.get_by_role("button", name="Bots' notes").click()
        expect(friend.locator("dialog .note")).to_have_text([MARKUP] * 2)
        assert friend.locator("img").count() == 0
        friend.get_by_role("button", name="Close").click()
        friend.get_by_role("button", name="Next hand").click()
        for tab in (page, friend):
            expect(tab.locator("#result")).to_be_hidden()
            tab.evaluate(PLAY_ON)
        onlooker.go_back()
        for tab in (page, friend, onlooker):
            expect(tab.get_by_role("link", name="Replay")).to_be_visible()

        _, (game,) = read_record("p.jsonl")
        totals = [
            [f"{n}".replace("-", "\N{MINUS SIGN}") for n in hand["score"].values()]
            for hand in game["hands"]
        ]
        expect(page.locator("#score td b")).to_contain_text(totals[0] + totals[1])
        for tab, team in ((page, "NS"), (friend, "EW")):
            expect(tab.locator(".total")).to_have_text(totals[1])
            expect(tab.locator("#result h2")).to_have_text(
                "You win!" if game["winner"] == team else "You lose"
            )
        expect(onlooker.locator("#result h2")).to_have_text("/".join(game["winner"]) + " win")
        page.get_by_role("link", name="Replay").click()
        expect(page.get_by_label("Whose cards")).to_have_value("2")
        process.send_signal(signal.SIGINT)
        expect(friend.get_by_role("status")).to_have_text("This table has closed.")
        expect(friend.get_by_role("link", name="Replay")).to_be_hidden()


def test_a_tap_shows_at_once_and_the_cards_that_follow_come_one_by_one(page):
    with table_with("blind_nil = false") as (_, (own, _)):
        sit(page, own, 390, 760)
        page.get_by_role("button", name="Bid 3").click()
        expect(page.locator("#prompt")).to_contain_text("Your turn: follow")
        page.locator(".barred").last.click(force=True)
        expect(page.locator("#prompt")).to_contain_text("You must follow suit")

        held = []
        page.route("**/choice", lambda route: held.append(route))
        page.evaluate("rate = 0")
        card = page.locator(".legal").last
        (name,) = labels(card)
        card.dblclick(position={"x": 20, "y": 20})
        assert f"{name}, played by South" in labels(page.locator(".trick"))
        wait_until(lambda: page.wait_for_timeout(1) or held)
        assert len(last_hand(own)["plays"]) == 2
        (request,) = held
        request.continue_()
        wait_until(lambda: page.wait_for_timeout(1) or len(last_hand(own)["plays"]) >= 4)
        page.unroute("**/choice")
        expect(page.locator(".trick")).to_have_count(3)

        page.evaluate("rate = 100")
        expect(page.locator("#prompt")).to_contain_text(re.compile("Your (turn|lead)"))
        expect(page.locator("button.held")).to_have_count(12)
        told = page.get_by_role("log").locator("p").all_inner_texts()
        mine = told.index(f"You played the {name}.")
        assert told[mine + 1].startswith("West played the ")
        assert told[mine + 2].endswith(" won the trick.")
        page.get_by_role("button", name="Last trick").click()
        assert labels(page.locator("dialog .card"))[2] == name
        expect(page.locator("dialog .side")).to_have_text(["North", "East", "You", "West"])
        page.keyboard.press("Escape")

        # A hidden tab does not wait for cards to be seen.
        page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        page.locator(".legal").first.press("Enter")
        expect(page).to_have_title("Your turn · Spades")
        expect(page.locator("button.held")).to_have_count(11)
        assert page.get_by_role("log").inner_text().count("won the trick") == 1

        before = labels(page.locator("button.held, .trick"))
        page.reload()
        expect(page.locator(".legal").first).to_be_visible()
        assert labels(page.locator("button.held, .trick")) == before


def test_a_double_tap_does_not_answer_the_next_question(page):
    with table_with("") as (_, (own, _)):
        sit(page, own, 320, 568)
        box = page.get_by_role("button", name="See my cards").bounding_box()
        page.evaluate("rate = 0")
        page.mouse.click(box["x"] + 20, box["y"] + 20)
        expect(page.locator("button.held")).to_have_count(13)
        page.mouse.click(box["x"] + 20, box["y"] + 20)
        page.evaluate("rate = 100")
        expect(page.locator("#bid")).to_be_visible()
        assert last_hand(own)["bids"][2] == ""


def test_the_keyboard_plays_takes_back_and_outlasts_a_lost_connection(page):
    with table_with('blind_nil = false\nbidding = "mirror"') as (_, (own, _)):
        sit(page, own)
        expect(page.locator("#score")).to_contain_text("Mirror")
        page.get_by_role("button", name="Bid 13").press("Enter")
        expect(page.locator("#prompt")).to_contain_text("Mirror")
        page.get_by_role("button", name="Hint").press("Enter")
        expect(page.locator("#prompt")).to_contain_text("search extra")
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        expect(page.locator(".legal").first).to_be_focused()
        page.keyboard.press("ArrowLeft")
        expect(page.locator(".legal").last).to_be_focused()
        hand = labels(page.locator("button.held"))
        page.keyboard.press("Enter")
        expect(page.locator("button.held")).to_have_count(12)
        expect(page.locator(".legal").first).to_be_focused()
        page.get_by_role("button", name="Take back").press("Enter")
        expect(page.locator("button.held")).to_have_count(13)
        expect(page.locator(".legal").first).to_be_visible()
        assert labels(page.locator("button.held")) == hand

        page.route("**/{choice,state,events}", lambda route: route.abort())
        page.locator(".legal").first.press("Enter")
        expect(page.locator("#prompt")).to_contain_text("did not reach the table")
        assert labels(page.locator("button.held")) == hand
        page.evaluate("dispatchEvent(new Event('offline'))")
        expect(page.get_by_role("status")).to_contain_text("Connection lost")
        page.unroute_all()
        expect(page.get_by_role("status")).to_be_empty()
        page.locator(".legal").first.press("Enter")
        wait_until(lambda: len(last_hand(own)["plays"]) >= 4)


def test_a_hint_puts_values_on_the_legal_cards(page):
    """The coach is slow to start, so its values are put into a real state."""
    with table_with("blind_nil = false") as (_, (own, _)):
        sit(page, own)
        page.get_by_role("button", name="Bid 3").click()
        expect(page.locator(".legal").first).to_be_visible()
        state = own.get("state").json()
        values = [[card, 40 - 7 * n, 0.5, -7 * n] for n, card in enumerate(state["ask"]["legal"])]
        state["hint"]["opinion"] = {"values": values, "unit": "points"}
        page.route("**/state", lambda route: route.fulfill(json=state))
        page.reload()
        # The lowest card is the first that is legal, and the last in the hand.
        best = page.locator(".legal").last
        expect(best).to_have_accessible_name(re.compile(r": \+40 points, 50% to win, the best"))
        expect(page.locator(".value:visible")).to_have_count(len(values))
        expect(page.locator("#prompt")).to_contain_text(
            f"prefers the {labels(best)[0].split(':')[0]}"
        )


def test_firefox_plays_at_the_table_and_steps_through_a_replay():
    header, lines = match_lines(2)
    replay = Path("replay.html").resolve()
    replay.write_text(render_page(save(header, *lines)), encoding="utf-8")
    with table_with("") as (_, (own, _)), firefox() as browser:
        browser.send("Navigate", url=str(own.base_url))
        browser.click("#offer button")
        browser.click("#bid button:nth-child(4)")
        card = wait_until(lambda: browser.texts(".legal"))[0]
        browser.click(".legal text")
        wait_until(lambda: f"You played the {card}." in browser.texts("#told p"))
        wait_until(lambda: len(last_hand(own)["plays"]) >= 4)
        assert len(browser.texts("button.held")) == 12

        browser.send("Navigate", url=replay.as_uri() + "#decision=4")
        (card,) = browser.texts(".chosen")
        browser.click("[data-key=ArrowRight]")
        assert browser.texts(".trick") == [f"{card}, played by North"]
        assert len(browser.texts(".held")) == 51
