"""Every page, the API and the host's commands tell one state, of the ladder and of each bot."""

import html
import re
import shutil
from types import SimpleNamespace

import pytest
from sqlalchemy.exc import OperationalError

from referee.ladder.state import Phase, ladder_state
from referee.ladder.store.tables import Match, Season, Version
from tests.browser import chromium, page  # noqa: F401
from tests.ladder.host_support import finish, host, host_json, rows
from tests.ladder.support import bearer
from tests.ladder.web_support import SOURCE, text_of, web_fixture  # noqa: F401

pytestmark = pytest.mark.slow

PAGES = ("/", "/bots/mason", "/matches", "/queue", "/seasons", "/enter", "/health", "/nowhere")


def told(web):
    """The health API's answer, once every page and `ladder status` are seen to agree with it."""
    root, health = web.ladder.folder.root, web.client.get("/api/v1/health").json()
    sentences = [health["notice"], *filter(None, [health["problem"]])]
    for text in (*(text_of(web.client, path) for path in PAGES), host("status", root).stdout):
        assert all(sentence in text for sentence in sentences), text
    status = host_json("status", root)
    assert all(status[key] == health[key] for key in ("phase", "notice", "problem", "paused"))
    me = web.client.get("/api/v1/me", headers=bearer(web.red)).json()
    assert me["may_upload"] == health["takes_uploads"]
    assert ("Uploads refused" in text_of(web.client, "/health")) != health["takes_uploads"]
    return health


def test_one_state_is_told_from_the_deadline_to_the_winner(web):
    root = web.ladder.folder.root
    web.enter(web.red, "a"), web.enter(web.blue, "b")
    host("freeze", root, "--at", "2131-05-30T17:00Z")
    health = told(web)
    assert re.fullmatch(r"Entries close on .*2131-05-30( at)? 17:00 UTC\)?\.", health["notice"])
    assert health["takes_uploads"]
    host("freeze", root)
    assert (told(web)["phase"], web.upload(web.red, "late").status_code) == ("closed", 403)
    host("final", root, "--top", 2)
    host("pause", root)
    assert told(web)["notice"] == (
        "The final has begun. Entries are closed. The host has paused the matches."
    )
    finish(web.ladder, rows(web.ladder, Match, kind="final")[0].id, (0, 2))
    assert told(web)["notice"].startswith("The final is over: b v1 wins.")
    assert "pairing" not in text_of(web.client, "/queue")
    host("archive", root)
    assert told(web)["notice"] == "Entries are open. The host has paused the matches."


def test_a_final_takes_away_the_forms_that_would_be_refused(web):
    web.enter(web.red, "a"), web.enter(web.blue, "b")
    browser = web.browser(web.red)
    assert all(word in text_of(browser, "/account") for word in ("Retire", "Opponent"))
    host("final", web.ladder.folder.root, "--top", 2)
    during = text_of(browser, "/account")
    assert "no challenge is taken" in during
    assert not any(word in during for word in ("Retire", "Opponent"))


def test_the_time_of_arrival_decides_the_phase(web):
    web.change(Season, 1, entries_close_at=1000.0)
    with web.ladder.db.read() as session:
        phases = [ladder_state(session, at=at).phase for at in (999.0, 1000.0, None)]
    assert phases == [Phase.OPEN, Phase.CLOSED, Phase.CLOSED]


def test_a_full_disk_is_told_though_the_engine_has_tried_nothing(web, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
    assert told(web)["problem"].startswith("The disk is full")
    assert web.client.get("/api/v1/health").status_code == 503
    assert "Uploads may fail" in text_of(web.client, "/health")


def test_a_used_up_disk_allowance_is_told_and_refuses_uploads(web):
    web.change(Version, 1, size=web.ladder.settings.disk.max_mb * 2**20)
    assert "disk allowance is used up" in told(web)["notice"]
    assert "raise [disk] max_mb" in web.upload(web.red, "mine").json()["detail"]


def test_a_page_says_so_when_the_state_cannot_be_read(web, monkeypatch):
    def fail():
        raise OperationalError("BEGIN", None, OSError("disk I/O error"))

    monkeypatch.setattr(web.ladder.db, "read", fail)
    assert "cannot use its disk" in text_of(web.client, "/enter")


def add_versions(web, name, *states):
    """Versions of one of red's bots. "aside" is benched, with another standing for it."""
    for number, state in enumerate(states, 1):
        id = web.upload(web.red, name, SOURCE + b"#" * number).json()["id"]
        columns = {"state": "benched", "set_aside": True} if state == "aside" else {"state": state}
        web.change(Version, id, reason="" if state == "pending" else f"why-{number}", **columns)


@pytest.mark.parametrize(
    ("states", "shown"),
    [
        (("active", "failed"), "old v1 active provisional old v2 failed why-2"),
        (("failed", "active"), "old v2 active provisional"),
        (("active", "failed", "pending"), "old v1 active provisional old v3 checking"),
        (("superseded", "benched"), "old v2 benched provisional why-2"),
        (("failed",), "old v1 failed why-1 No version of it is on the leaderboard."),
        (
            ("retired", "aside"),
            "old v1 retired old v2 benched why-2 No version of it is on the leaderboard.",
        ),
        (
            ("active", "aside", "failed"),
            "old v1 active provisional v1 is back on the leaderboard, in place of a newer version. "
            "old v3 failed why-3 old v2 benched why-2",
        ),
    ],
)
def test_an_owners_older_bot_is_shown_with_its_state(web, states, shown):
    add_versions(web, "old", *states)
    add_versions(web, "new", "active")
    mine = web.browser(web.red).get("/account").text.split('<div class="mine">')[2]
    words = html.unescape(re.sub("<[^>]*>", " ", mine.partition("</div>")[0]))
    assert " ".join(words.split()) == shown


def test_a_bots_page_tells_of_its_other_versions_but_keeps_reasons_private(web):
    add_versions(web, "old", "active", "failed")
    assert "This bot now old v2 failed why-2" in text_of(web.browser(web.red), "/bots/old")
    public = text_of(web.client, "/bots/old")
    assert "This bot now old v2 failed" in public
    assert "why-2" not in public
    assert "This bot now old v1 active" in text_of(web.client, "/bots/old?version=2")
    assert "This bot now" not in text_of(web.client, "/bots/mason")


def test_a_benched_bot_is_marked_in_its_season_for_good(web):
    root = web.ladder.folder.root
    host("bench", root, "charlie", "--reason", "slow")
    finish(web.ladder, web.queue("random", "mason").id)
    assert "charlie v1 provisional benched" in text_of(web.client, "/seasons/1")
    host("archive", root)
    host("unbench", root, "charlie")
    assert "charlie v1 provisional benched" in text_of(web.client, "/seasons/1")
    assert "benched" not in text_of(web.client, "/seasons/2")


def test_an_interval_that_runs_off_the_scale_ends_in_an_arrow(web):
    id = web.enter(web.red, "mine", rating=1100.0, games=2)
    for (low, high), arrows in {(1050, 1150): 0, (1050, 1900): 1, (100, 1900): 2}.items():
        web.change(Version, id, low=low, high=high)
        assert web.client.get("/").text.count('class="more"') == arrows


def test_the_menu_fits_a_phone_with_large_text(web, page):  # noqa: F811
    def answer(route):
        response = web.client.get(route.request.url)
        route.fulfill(body=response.content, content_type=response.headers["content-type"])

    page.route("**/*", answer)
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto("http://testserver/queue")
    page.add_style_tag(content=".top a, footer, .state { font-size: 30px !important }")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
