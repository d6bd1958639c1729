"""Logins, forms and pages, against a real database."""

import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select, update

from referee.ladder.engine.admission import store_verdict
from referee.ladder.entries import accounts
from referee.ladder.store.tables import Login, Match, RatingPoint, Version
from referee.ladder.web import account, charts, logins, models
from tests.ladder.web_support import SOURCE, Web, form_token, send_form, web_fixture  # noqa: F401

FORMS = [route.path for route in account.router.routes if "POST" in route.methods]


def is_signed_in(browser):
    return browser.get("/account").status_code == 200


def test_signing_in_gives_a_new_cookie_that_is_stored_hashed(web):
    browser = web.browser()
    assert send_form(browser, "/sign-in", token="guess").status_code == 403
    before = browser.cookies["ladder"]
    response = send_form(browser, "/sign-in", token=f" {web.red}\n")
    cookie, attributes = browser.cookies["ladder"], response.headers["set-cookie"].split("; ")
    assert is_signed_in(browser)
    assert cookie != before
    assert {"HttpOnly", "SameSite=lax"} <= set(attributes)
    assert "Secure" not in attributes
    with web.ladder.db.read() as session:
        assert session.scalars(select(Login.cookie_hash)).all() == [accounts.hash_token(cookie)]


def test_behind_a_tls_proxy_the_cookie_is_secure_and_the_public_origin_is_ours(tmp_path):
    web = Web(tmp_path / "ladder", {"web": {"public_url": "https://spades.example.org/"}})
    browser, origin = web.browser(url="https://inner"), {"Origin": "https://spades.example.org"}
    cookie = send_form(browser, "/sign-in", token=web.red, headers=origin).headers["set-cookie"]
    assert cookie.startswith("__Host-")
    assert "Secure" in cookie
    assert "--url https://spades.example.org --token" in browser.get("/enter").text
    web.ladder.db.close()


@pytest.mark.parametrize("how", ["sign out", "revoke", "expire", "crowd out"])
def test_a_login_ends(web, how):
    browser, thief = web.browser(web.red), web.browser()
    thief.cookies.update(browser.cookies)
    assert is_signed_in(thief)
    if how == "sign out":
        send_form(browser, "/sign-out")
    elif how == "crowd out":
        for _ in range(logins.MAX_LOGINS):
            logins.sign_in(web.app.state.site, web.red)
    with web.ladder.db.write() as session:
        if how == "revoke":
            accounts.revoke(session, "team-red")
        elif how == "expire":
            session.execute(update(Login).values(created_at=time.time() - logins.LOGIN_SECONDS - 1))
    assert not is_signed_in(thief)


@pytest.mark.parametrize("path", FORMS)
@pytest.mark.slow
def test_a_form_is_taken_only_from_our_own_page(web, path):
    older = web.enter(web.red, "mine", "superseded" if "activate" in path else "active")
    web.change(Version, older, activated_at=1)
    if match := "reviews" in path and web.queue("mine", "mason").id:
        pytest.importorskip("numba")
        web.ladder.folder.match(match).mkdir(parents=True)
        web.ladder.folder.record(match).touch()
        web.change(Match, match, state="done", stored_bytes=1)
    if "play-on" in path:
        older = web.upload(web.red, "mine", SOURCE + b"#").json()["id"]
        store_verdict(web.ladder, older, "")
        web.change(Match, 1, state="done", comparison={"verdict": "too_close"})
    browser, path = web.browser(web.red), path.format(version_id=older, match_id=match)
    fields = {"token": web.red, "name": "mine", "bot": "mine", "opponent": "mason"}
    if path.endswith("remote"):
        fields["name"] = "far"
    if path == account.UPLOAD_PATH:
        fields["files"] = {"file": ("mine.py", SOURCE)}
    for forgery in (
        {"csrf": ""},
        {"csrf": "é"},
        {"csrf": form_token(web.browser(web.blue))},
        {"headers": {"Origin": "http://testserver.example.org"}},
        {"headers": {"Origin": "null"}},
        {"headers": {"Sec-Fetch-Site": "same-site"}},
    ):
        assert send_form(browser, path, **fields, **forgery).status_code == 403, forgery
    own = {"Origin": "http://testserver"}
    assert send_form(browser, path, **fields, headers=own).status_code in (201, 303)


def test_a_browser_without_a_cookie_has_no_form_token(web):
    forged = {"token": web.red, "csrf": logins.form_token("")}
    assert web.client.post("/sign-in", data=forged).status_code == 403


def test_forms_check_ownership_and_say_what_is_wrong(web):
    web.enter(web.red, "mine")
    blue = web.browser(web.blue)
    for path in ("upload", "retire", "challenge", "remote"):
        files = {"file": ("mine.py", SOURCE)} if path == "upload" else None
        fields = {"name": "mine", "bot": "mine", "opponent": "mason", "files": files}
        response = send_form(blue, f"/account/{path}", **fields)
        assert response.status_code == 403
        assert "belongs to somebody else" in response.text
    assert "Choose a zip" in send_form(blue, "/account/upload").text
    large = send_form(blue, "/account/upload", files={"file": ("big.py", b"#" * 2**21)})
    assert large.status_code == 413
    assert "limit of 1 MB" in large.text


def test_a_remote_bots_token_is_shown_once_and_the_bot_is_marked(web):
    browser = web.browser(web.red)
    page = send_form(browser, "/account/remote", name="far").text
    token = re.search(r"SPADES_TOKEN=(\w+)", page)[1]
    assert token not in browser.get("/account").text + browser.get("/bots/far").text
    assert "remote, offline" in web.client.get("/").text
    web.status.remote_address = None
    assert "takes no remote bots" in send_form(browser, "/account/remote", name="more").text


def test_every_link_works_stays_on_the_site_and_keeps_names_as_text(web):
    id = web.enter(web.red, '<i x="1">&?#% é', rating=-5.0, low=-900.0, high=900.0)
    web.enter(web.red, "tired", "benched", reason="<i x>")
    web.queue('<i x="1">&?#% é', "mason")
    with web.ladder.db.write() as session:
        session.add_all(
            RatingPoint(version_id=id, games=games, rating=games, low=0, high=2000)
            for games in range(1000)
        )
    browser, seen, found = web.browser(web.red), set(), {"/"}
    while found - seen:
        seen.add(path := min(found - seen))
        response = browser.get(path)
        assert response.status_code == 200, path
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert "<i x" not in response.text
        assert len(response.text) < 50_000
        found.update(re.findall(r'(?:href|src)="(?!/downloads/)([^"#]*)', response.text))
        assert all(re.match("/(?!/)", link) for link in found)
    assert {"/account", "/enter", "/health", "/matches/1", "/queue", "/seasons/1"} <= seen
    assert {"/guide", "/api"} <= seen
    assert browser.get("/docs").status_code == 404


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(-5000, 5000), st.floats(0, 5000)), max_size=5))
def test_an_axis_holds_every_rating_and_has_a_few_ticks(ratings):
    rows = [models.RatingPoint(games=0, rating=r, low=r - e, high=r + e) for r, e in ratings]
    axis = charts.rating_axis(rows)
    assert all(0 < axis.at(value) < 100 for value in (*(row.rating for row in rows), *axis.ticks))
    assert 1 <= len(axis.ticks) <= 5


def test_the_leaderboard_follows_every_change_and_ranks_only_those_who_played(web):
    def rows(client):
        return re.findall(
            r'<tr class="(own)?.*?"rank">(\d*)<.*?<bdi>(\w+)', client.get("/").text, re.S
        )

    id = web.enter(web.red, "mine", rating=1200.0, low=0.0, high=2000.0)
    assert rows(web.client)[:2] == [("", "", "mine"), ("", "", "mason")]
    web.change(Version, id, games=2)
    assert rows(web.browser(web.red))[0] == ("own", "1", "mine")
    assert rows(web.client)[:2] == [("", "1", "mine"), ("", "", "mason")]
