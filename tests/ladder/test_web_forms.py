"""Forms as people send them: twice, with no name, with a mistake, or before signing in."""

import asyncio
import html
import re

import pytest
from sqlalchemy import func, select

from referee.ladder.entries import accounts, names
from referee.ladder.store.tables import Bot, Login, Match, Version
from referee.ladder.web import account, repeated_forms
from tests.ladder.support import bearer
from tests.ladder.test_archives import zipped
from tests.ladder.web_support import SOURCE, form_token, send_form, web_fixture, with_client  # noqa: F401

pytestmark = pytest.mark.slow

KIT = ("kit.zip", zipped(("bot.toml", 'name = "mybot"\nrun = "python bot.py"'), ("bot.py", "")))


def count(web, table):
    with web.ladder.db.read() as session:
        return session.scalar(select(func.count()).select_from(table))


def upload(browser, file, **fields):
    return send_form(browser, "/account/upload", files={"file": file}, **fields)


def test_the_form_asks_which_bot_an_upload_belongs_to(web):
    browser = web.browser(web.red)
    assert upload(browser, ("first.py", SOURCE)).headers["location"] == "/bots/first?version=1"
    assert "A new version of first" in browser.get("/account").text
    assert "Choose which bot" in upload(browser, KIT).text
    assert upload(browser, KIT, bot="first").headers["location"] == "/bots/first?version=2"
    clash = upload(browser, ("first.py", b"pass"), bot=account.NEW_BOT)
    assert "have a bot named 'first' already" in html.unescape(clash.text)
    new = upload(browser, KIT, bot=account.NEW_BOT)
    assert new.headers["location"] == "/bots/team-red-mybot?version=1"


@pytest.mark.parametrize("name", ["mybot", "Bot", "main", "starter"])
def test_a_default_name_is_each_owners_own(web, name):
    red, blue = (web.upload(token, name).json() for token in (web.red, web.blue))
    assert [red["name"], blue["name"]] == [f"team-{t}-{name.lower()}" for t in ("red", "blue")]
    again = web.upload(web.blue, name, b"pass").json()
    assert (again["name"], again["version"]) == (blue["name"], 2)
    retired = web.client.post(f"/api/v1/bots/{name}/retire", headers=bearer(web.blue)).json()
    assert (retired["name"], retired["versions"][0]["state"]) == (blue["name"], "retired")
    far = web.client.post("/api/v1/remote-bots", json={"name": "my_bot"}, headers=bearer(web.red))
    assert far.json()["name"] == "team-red-my_bot"


def test_an_owner_who_has_a_default_name_keeps_it(web, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(names, "DEFAULT_NAMES", ())
        assert web.upload(web.red, "mybot").json()["name"] == "mybot"
    kept = web.upload(web.red, "MyBot", b"pass").json()
    assert (kept["name"], kept["version"]) == ("mybot", 2)
    assert web.upload(web.blue, "mybot").json()["name"] == "team-blue-mybot"


def test_owners_whose_long_names_begin_alike_get_different_bots(web):
    with web.ladder.db.write() as session:
        tokens = [accounts.invite(session, "x" * 39 + end) for end in "ab"]
    given = [web.upload(token, "bot").json()["name"] for token in tokens * 2]
    assert given == ["x" * 36 + "-bot", "x" * 34 + "-bot-2"] * 2


@pytest.mark.parametrize(
    ("path", "fields", "table"),
    [
        ("/sign-in", {}, Login),
        ("/account/challenge", {"bot": "mine", "opponent": "mason"}, Match),
        ("/account/remote", {"name": "far"}, Version),
        ("/account/upload", {"bot": account.NEW_BOT, "name": "other"}, Version),
    ],
)
def test_a_double_click_does_it_once_and_a_fresh_form_does_it_again(web, path, fields, table):
    web.enter(web.red, "mine")
    browser, before = web.browser(web.red), count(web, table)
    data = {"csrf": form_token(browser), "token": web.red, **fields}
    files = {"file": KIT} if path.endswith("upload") else None

    async def click_twice(client):
        client.cookies.update(browser.cookies)
        both = await asyncio.gather(*(client.post(path, data=data, files=files) for _ in range(2)))
        return [*both, await client.post(path, data=data, files=files)]  # With any new cookie.

    answers = with_client(web, click_twice)
    [(status, _, _)] = {(a.status_code, a.headers.get("location"), a.text) for a in answers}
    assert (status in (201, 303), count(web, table)) == (True, before + 1)
    if files:
        fields, files = {"bot": "other"}, {"file": ("other.py", SOURCE)}
    send_form(browser, path, token=web.red, files=files, **fields)
    assert count(web, table) == before + 2


def test_a_forms_answer_is_for_its_own_browser_only(web):
    browser, other = web.browser(), web.browser()
    data = {"csrf": form_token(browser), "token": web.red}
    assert browser.post("/sign-in", data=data).status_code == 303
    assert other.post("/sign-in", data=data).status_code == 403


def test_a_late_reload_leaves_a_remote_bots_token_alone(web, monkeypatch):
    browser = web.browser(web.red)
    data = {"csrf": form_token(browser), "name": "far"}
    token = re.search(r"SPADES_TOKEN=(\w+)", browser.post("/account/remote", data=data).text)[1]
    monkeypatch.setattr(repeated_forms, "REMEMBERED_SECONDS", 0)
    page = browser.post("/account/remote", data=data).text
    assert "its token still works" in page
    assert token not in page
    with web.ladder.db.read() as session:
        stored = session.scalar(select(Bot.token_hash).filter_by(name="far"))
    assert stored == accounts.hash_token(token)


def test_a_refused_form_keeps_its_values_and_names_no_flag(web):
    for name in ("one", "two"):
        web.enter(web.red, name)
    web.enter(web.blue, '"<theirs>')
    browser = web.browser(web.red)
    page = upload(browser, KIT, bot=account.NEW_BOT, name='"<theirs>').text
    assert 'value="&#34;&lt;theirs&gt;" maxlength' in page
    assert "selected>A new bot" in page
    assert "belongs to somebody else" in page
    assert "--name" not in page
    assert "--name" in web.upload(web.red, '"<theirs>').json()["detail"]
    assert "selected>A new version of one" in upload(browser, ("a.zip", b"torn"), bot="one").text
    page = send_form(browser, "/account/challenge", bot="two", opponent="two").text
    assert page.count('<option value="two" selected>two') == 2
    assert 'value="mason" maxlength' in send_form(browser, "/account/remote", name="mason").text


def test_an_unchanged_upload_says_so(web):
    answers = [web.upload(web.red, "mine").json() for _ in range(2)]
    assert [(a["version"], a["unchanged"]) for a in answers] == [(1, False), (1, True)]
    page = upload(web.browser(web.red), ("bot.py", SOURCE), bot="mine").text
    assert "Nothing has changed" in page


def test_signing_in_returns_to_the_page_asked_for(web):
    browser = web.browser()
    assert browser.get("/matches/1/logs/2?a=%C3%A9").headers["location"] == "/sign-in"
    assert send_form(browser, "/sign-in", token="typo").status_code == 403
    wanted = [send_form(browser, "/sign-in", token=web.red).headers["location"] for _ in range(2)]
    assert wanted == ["/matches/1/logs/2?a=%C3%A9", "/account"]


@pytest.mark.parametrize("path", ["//a.test", "/%5Ca.test", "/%09/a.test", "http://a.test", "a"])
def test_signing_in_never_leads_to_another_site(web, path):
    browser = web.browser()
    browser.cookies.set("ladder-next", path)
    assert send_form(browser, "/sign-in", token=web.red).headers["location"] == "/account"


def test_an_address_that_makes_no_sense_is_not_found(web):
    paths = ["/matches/abc", "/matches/0/replay", "/seasons/1.5", "/bots/mason?version=x"]
    for path in (*paths, "/matches?before=-1", f"/bots/{'x' * 201}", "/account/upload"):
        page = web.client.get(path)
        assert page.status_code == 404, path
        assert "There is nothing at this address" in page.text
    assert web.client.get("/api/v1/matches/abc").status_code == 422
