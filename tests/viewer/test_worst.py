# ruff: noqa: F811
import re
import shlex

import pytest
from playwright.sync_api import expect

from referee.game.schedule import Schedule
from referee.viewer import selection
from referee.viewer.page import render_page
from referee.viewer.worst import CAUSES
from spades_sdk import Rules
from tests.browser import chromium, page  # noqa: F401
from tests.records.games import save
from tests.support import run_inside
from tests.viewer.pages import data_of, match_lines, visit


def margins_of_mine(lines):
    scores = [line["hands"][0]["score"] for line in lines]
    return [(score["NS"] - score["EW"]) * (-1) ** game for game, score in enumerate(scores)]


def test_the_terminal_lists_the_worst_hands_with_commands_that_show_them():
    header, lines = match_lines(40, rules=Rules(max_hands=1))
    margins = margins_of_mine(lines)
    record = save(header, *lines)
    listed = run_inside("replay", record, "--worst", "mine").stdout
    losses = sum(margin < 0 for margin in margins)
    assert f"in {losses} hands of the record. The list is cut" in listed
    command = shlex.split(next(line for line in listed.splitlines() if "--hand" in line))
    assert command[-4:] == ["--game", str(margins.index(min(margins))), "--hand", "0"]
    assert "Hand 0" in run_inside(*command[command.index("replay") :]).stdout
    assert "mason, mine" in run_inside("replay", record, "--worst", "nobody", status=2).stderr


def test_a_bots_losing_swings_are_its_opponents_gains():
    header, lines = match_lines(8)
    data = data_of(render_page(save(header, *lines)))
    swings = [swing for game in data["games"][::2] for swing in game["swings"]]
    mason, mine = (causes[-1] for causes in data["worst"]["lists"])
    losses = sorted(swing for swing in swings if swing < 0)
    assert [float(cells[0]) for *_, cells in mine[0]["rows"]] == losses != []
    assert [-float(cells[0]) for *_, cells in mason[1]["rows"]] == losses


@pytest.mark.slow
def test_the_page_filters_the_whole_of_a_long_record(page, monkeypatch):
    monkeypatch.setattr(selection, "MAX_GAMES", 20)
    header, lines = match_lines(130, rules=Rules(max_hands=1))
    margins = margins_of_mine(lines)
    visit(page, header, lines, "#view=hands")
    page.get_by_label("Bot", exact=True).select_option("mine")
    gaps = page.locator("#list td:first-child")
    expect(gaps).to_have_text([f"{margin:+}" for margin in sorted(margins)[:50]])
    expect(page.locator("#list")).to_contain_text("cut to the largest 50")
    expect(page.locator("#list")).to_contain_text("Not on this page")
    page.get_by_label("Gain or loss").select_option("Gains")
    expect(gaps.first).to_have_text(f"{max(margins):+}")
    page.get_by_label("Gain or loss").select_option("Losses")
    page.get_by_label("Cause").select_option("blind nil")
    expect(page.locator("#list td:nth-child(4)").first).to_contain_text("blind nil -")
    expect(page).to_have_url(re.compile("&bot=1&cause="))
    listed = page.locator(".found").inner_text()
    page.reload()
    assert page.locator(".found").inner_text() == listed
    page.get_by_label("Cause").press("ArrowUp")
    expect(page.locator(".found")).to_contain_text("lost on nil")
    expect(page.get_by_label("Cause")).to_be_focused()
    link = page.locator("#list tbody a").first
    game = link.inner_text().partition(",")[0]
    link.click()
    expect(page.locator(".status b").first).to_have_text(f"{game} · Hand 0")


def test_beside_another_bot_a_bot_answers_for_its_own_nils_and_contracts():
    schedule = Schedule((("me", "mason", "mate", "mason"),), 20)
    header, lines = match_lines(20, schedule=schedule)
    record = save(header, *lines)
    worst = data_of(render_page(record))["worst"]
    mine = dict(zip(CAUSES, worst["lists"][worst["bots"].index("me")], strict=True))
    seats = [next(s for s, bot in line["seats"].items() if bot == "me") for line in lines]
    for cause, points in (("nil", -100), ("blind_nil", -200)):
        failed = [
            (line["game"], number, f"{points}", seat)
            for line, seat in zip(lines, seats, strict=True)
            for number, hand in enumerate(line["hands"])
            if hand["bids"][seat] == cause and hand["tricks"][seat]
        ]
        rows = mine[cause][0]["rows"]
        assert [(game, hand, *cells[:2]) for game, hand, cells in rows] == failed != []
        assert all(f"nil {points} by me at {cells[1]}" in cells[2] for *_, cells in rows)
    for game, number, (_, seat, ours, _) in mine["contracts_set"][0]["rows"]:
        hand = lines[game]["hands"][number]
        assert f"me at {seat} won {hand['tricks'][seat]} of {hand['bids'][seat]}" in ours
    listed = run_inside("replay", record, "--worst", "me", "--cause", "nil").stdout
    assert set(re.findall(r", as (\w+)", listed)) == {"N", "E"}
