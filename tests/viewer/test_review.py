# ruff: noqa: F811
"""A coach's judgements and a bot's own estimates, in a page."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from referee.analysis.review.judgements import DECLINED, Judged
from referee.errors import InputError
from referee.records.lines import estimates_line
from referee.seats.estimates import Estimate
from referee.viewer import selection
from referee.viewer.page import render_page
from spades_sdk import Rules
from tests.browser import chromium, page  # noqa: F401
from tests.records.games import make_header, play_game, save
from tests.viewer.pages import MARKUP, data_of, estimates_of, judged, match_lines, visit

pytestmark = pytest.mark.xdist_group("viewer_review")


def mistakes_in(review):
    return [(n, j) for n, each in sorted(review.games.items()) for j in each if j.is_mistake]


def link_to(game, judgement):
    return f"game={game}&hand={judgement.hand}&decision={judgement.decision}&"


def numbers(texts):
    return [int(re.sub(r"[^-\d]", "", text.replace("\N{MINUS SIGN}", "-"))) for text in texts]


def with_estimates(header, line):
    lines = [estimates_line(step[:2], values) for step, values in estimates_of(header, line)]
    return line | {"estimates": lines}


def test_a_page_holds_the_games_with_the_worst_mistakes(monkeypatch):
    monkeypatch.setattr(selection, "MAX_GAMES", 4)
    header, lines = match_lines(12, rules=Rules(max_hands=1))
    record, review = save(header, *lines), judged(header, *lines[3::2])
    ranked = sorted(mistakes_in(review), key=lambda each: -each[1].loss)
    first, second, *_ = dict(ranked)
    data = data_of(render_page(record, review=review))
    held = {game["number"]: game["reviewed"] for game in data["games"]}
    every_seat = [0, 1, 2, 3]
    assert held == {first - 1: None, first: every_seat, second - 1: None, second: every_seat}
    assert "the 2 of 5 reviewed games with the worst" in data["selection"]
    assert {swing["game"] for swing in data["swings"]} <= held.keys()

    game, worst = next((n, j) for n, j in ranked if j.seat != ranked[0][1].seat)
    data = data_of(render_page(record, review=review, seat=worst.seat))
    assert data["opening"]["game"] == game
    assert data["review"]["worst"] == {"hand": worst.hand, "decision": worst.decision}
    assert len(data_of(render_page(record, review=Judged("sage", {})))["games"]) == 4
    with pytest.raises(InputError, match="the review has a game 77"):
        render_page(record, review=Judged("sage", {77: []}))


@pytest.mark.parametrize(
    ("private_of", "seats"), [(None, {0, 1, 2, 3}), ((), set()), (["mason"], {1, 3})]
)
def test_estimates_go_only_to_their_owner(private_of, seats):
    header = make_header()
    record = save(header, with_estimates(header, play_game(header, 0)))
    (game,) = data_of(render_page(record, private_of=private_of))["games"]
    assert {hand["turns"][int(at)] for hand in game["hands"] for at in hand["opinions"]} == seats


def test_a_gap_is_the_reports_loss_or_else_in_plain_points():
    header, lines = match_lines(2)
    bid = next(j for j in judged(header, lines[0]).games[0] if j.choice != "blind_nil")
    values = {2: Estimate(10, 0.6), 3: Estimate(40, 0.2)}
    for losses, gap in (({2: 0, 3: 150.2}, -150), ({}, 30)):
        review = Judged("sage", {0: [bid._replace(best=2, values=values, losses=losses)]})
        hand = data_of(render_page(save(header, *lines), review=review))["games"][0]["hands"][0]
        shown = hand["opinions"][str(bid.decision)]["values"]
        assert shown == [["2", 10, 0.6, 0], ["3", 40, 0.2, gap]]


@settings(max_examples=25)
@given(st.integers(0, 99), st.integers(0, 55))
def test_only_choices_that_a_seat_could_weigh_have_values(number, forfeit):
    """A record can claim any estimate, even of a bid for cards that were not looked at."""
    header = make_header(100)
    line = play_game(header, number, (1, forfeit))
    claims = dict.fromkeys([3, 14, "blind_nil", "SA", "C2", "H7", MARKUP], Estimate(1, 0.5))
    line["estimates"] = [estimates_line((h, d), claims) for h in range(3) for d in range(56)]
    (game,) = data_of(render_page(save(header, line)))["games"]
    assert all(int(at) < forfeit for at in game["hands"][1]["opinions"])
    hand = game["hands"][0]
    for at, seat in enumerate(hand["turns"]):
        shown = {name for name, *_ in hand["opinions"].get(str(at), {}).get("values", ())}
        bids = {"blind nil"} if hand["bids"][seat] == "blind nil" else {"3"}
        assert shown == (bids if at < 4 else set(hand["legal"][at]) & set("ZaF"))


@pytest.mark.slow
def test_a_review_opens_at_its_worst_and_steps_through_its_mistakes(page):
    header, lines = match_lines(2, rules=Rules(max_hands=2))
    review = judged(header, *lines)
    mistakes = mistakes_in(review)
    game, worst = max(mistakes, key=lambda each: each[1].loss)
    visit(page, header, lines, review=review)
    here = page.locator("#to-table")
    assert link_to(game, worst) in here.get_attribute("href")
    expect(page.locator(".opinion")).to_contain_text(re.compile(f"sage prefers .* {worst.loss} p"))
    assert numbers(page.locator(".chosen .value.wrong").all_text_contents()) == [-worst.loss]
    expect(page.locator(".value svg")).to_have_count(len(worst.values))
    expect(page.get_by_label(re.compile("% to win, the best"))).to_have_count(1)

    own = [j for n, j in mistakes if n == game]
    marks = [int(text[1:] or 1) for text in page.locator("#sheet .mark").all_inner_texts()]
    counts = [sum((j.hand, j.seat % 2) == (h, t) for j in own) for h in (0, 1) for t in (0, 1)]
    assert marks == [*filter(None, counts)]
    marked = page.locator("#plays a:has(.mark)").evaluate_all("(all) => all.map((a) => a.hash)")
    assert sorted(int(re.search(r"decision=(\d+)", link)[1]) for link in marked) == [
        j.decision for j in own if j.hand == worst.hand
    ]

    page.get_by_role("link", name="Mistakes", exact=True).click()
    losses = page.locator("#list td:nth-child(5)")
    expect(losses).to_have_text([f"{n}" for n in sorted(j.loss for _, j in mistakes)[::-1]])
    page.goto(page.url.partition("#")[0] + "#game=1&hand=1&decision=57")
    expect(page.locator("#where")).to_have_text("end of hand")
    visited = page.evaluate(
        """(count) => Array.from({length: count}, () => {
            dispatchEvent(new KeyboardEvent("keydown", {key: "p"}));
            return document.getElementById("to-table").hash;
        })""",
        len(mistakes),
    )
    assert visited[::-1] == [f"#view=table&{link_to(*each)}seat=all" for each in mistakes]
    page.get_by_label("Previous mistake").click()
    expect(page.get_by_role("alert")).to_have_text("There is no earlier mistake.")
    page.get_by_label("Next mistake").click()
    assert link_to(*mistakes[1]) in here.get_attribute("href")


@pytest.mark.slow
def test_skill_is_the_chance_given_away_and_luck_is_the_rest(page):
    header, lines = match_lines(2)
    review = judged(header, lines[0])
    visit(page, header, lines, review=review)
    skill = sum(j.chance_lost * (1 if j.seat % 2 else -1) for j in review.games[0])
    shown, luck = numbers(page.locator(".legend b").all_inner_texts())
    assert shown == pytest.approx(100 * skill, abs=0.5)
    assert shown + luck == {"NS": 50, "EW": -50}[lines[0]["winner"]]
    expect(page.locator("#chances")).to_contain_text("in sage's opinion")
    page.keyboard.press("]")
    expect(page.locator("#chances")).to_contain_text("not reviewed")


@pytest.mark.slow
@pytest.mark.parametrize("seat", [1, 2])
def test_a_seats_view_is_the_same_whatever_it_could_not_know(page, seat):
    """The other page has no other seat's judgements, and its game stops a trick later."""
    header, lines = match_lines(2)
    review = judged(header, *lines)
    now = next(j for j in review.games[0] if (j.hand, j.seat) == (1, seat) and j.decision > 20)
    known = [j for j in review.games[0] if j.seat == seat and j[:2] <= now[:2]]
    cut = play_game(header, 0, (1, now.decision + 4))

    def walk(lines, review):
        page.goto("about:blank")
        visit(page, header, lines, f"#{link_to(0, now)}", review=review, seat=seat)
        return page.evaluate(
            """() => Array.from({length: 16}, (_, step) => {
                const parts = ".beside, .words, .controls, .bids, .card:has(.value svg)";
                const seen = [...document.querySelectorAll(parts)].map((part) => part.innerHTML);
                const key = step % 2 ? "ArrowUp" : "ArrowLeft";
                dispatchEvent(new KeyboardEvent("keydown", {key}));
                return seen;
            })"""
        )

    little = walk([cut, lines[1]], Judged("sage", {0: known}))
    assert walk(lines, review) == little
    assert "sage" in "".join(little[0]) and 'class="legend"' in little[0][-1]
    page.keyboard.press("n")
    expect(page.locator(".plate.on-turn")).to_have_attribute(
        "data-seat", ("East", "South")[seat - 1]
    )
    page.get_by_role("link", name="Mistakes", exact=True).click()
    expect(page.locator("#list")).to_contain_text("Open all cards")
    expect(page.locator("#list td")).to_have_count(0)


@pytest.mark.slow
def test_a_declined_blind_nil_is_judged_beside_its_bid(page):
    header, lines = match_lines(2)
    bid = next(j for j in judged(header, lines[0]).games[0] if j.choice != "blind_nil")
    values = {"blind_nil": Estimate(90, 0.9), DECLINED: Estimate(0, 0.2)}
    offer = bid._replace(
        choice=DECLINED, best="blind_nil", values=values, loss=700, is_mistake=True
    )
    visit(page, header, lines, review=Judged(MARKUP, {0: [offer, bid]}))
    expect(page.locator(".opinion").first).to_contain_text(f"{MARKUP} prefers blind nil, by 700")
    expect(page.locator(".bids li span")).to_have_text(["nil", *map(str, range(1, 14))])
    expect(page.locator(".bids .chosen span")).to_have_text(str(bid.choice))
    assert page.locator("img").count() == 0


@pytest.mark.slow
@pytest.mark.parametrize("width", [320, 1280])
def test_a_bots_own_values_are_all_in_sight(page, width):
    header, lines = match_lines(2)
    lines[0] = with_estimates(header, lines[0])
    page.set_viewport_size({"width": width, "height": 1000})
    page.emulate_media(reduced_motion="reduce")
    visit(page, header, lines, "#hand=1&decision=4")
    expect(page.locator(".opinion")).to_contain_text(re.compile("(mine|mason)'s own estimate"))
    expect(page.locator(".mark, .legend, .for-review:visible")).to_have_count(0)
    page.keyboard.press("Home")
    seen = page.evaluate(
        """() => Array.from({length: 24}, () => {
            const seen = [...document.querySelectorAll(".value text")].map((text) => {
                const {left, right, top, bottom} = text.getBoundingClientRect();
                const onTop = (x) => document.elementFromPoint(x, (top + bottom) / 2);
                const own = text.closest(".card, li");
                return own.contains(onTop(left + 1)) && own.contains(onTop(right - 1));
            });
            dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
            return seen;
        }).flat()"""
    )
    early = [v for s, v in estimates_of(header, lines[0]) if s.hand == 1 and s.decision < 24]
    assert seen == [True] * sum(map(len, early))
    assert page.evaluate("document.documentElement.scrollWidth") <= width
