"""The JSON API, against a real database."""

import asyncio
import re
import time
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import event

from referee.ladder.entries import accounts
from referee.ladder.seasons import finals
from referee.ladder.store.tables import Match, Pairing, Season, Version
from referee.ladder.web import account, api, pages
from referee.ladder.web.records import MAX_WAITING
from referee.records.header import hash_key
from referee.serving import guards
from tests.ladder.support import bearer
from tests.ladder.web_support import SOURCE, form_token, web_fixture, with_client  # noqa: F401


def get(web, path, token=None, **params):
    return web.client.get(f"/api/v1{path}", params=params, headers=token and bearer(token))


def post(web, path, token, **body):
    return web.client.post(f"/api/v1{path}", json=body, headers=bearer(token))


def test_the_leaderboard_has_the_fixed_keys_and_a_row_for_a_bot_without_games(web):
    web.enter(web.red, "best", rating=1100.0, low=1050.0, high=1150.0, games=40)
    bots = get(web, "/leaderboard").json()["bots"]
    keys = ("name", "version", "owner", "rating", "low", "high", "games")
    assert [bots[0][key] for key in keys] == ["best", 1, "team-red", 1100, 1050, 1150, 40]
    assert (bots[1]["name"], bots[1]["rating"], bots[1]["anchor"]) == ("mason", 1000, True)
    assert {bot["name"] for bot in bots[2:]} == {"random", "charlie"}


def test_an_upload_is_pending_and_leaves_no_scratch_file(web):
    response = web.upload(web.red, "mine")
    assert response.status_code == 201
    assert response.json().items() >= {"name": "mine", "version": 1, "state": "pending"}.items()
    me = get(web, "/me", web.red).json()
    assert (me["may_upload"], me["limits"]["max_mb"], me["bots"][0]["name"]) == (True, 1, "mine")
    assert not any(web.ladder.folder.scratch.iterdir())


def test_only_a_good_token_opens_the_private_routes(web):
    with web.ladder.db.write() as session:
        accounts.revoke(session, "team-blue")
    browser = web.browser(web.red)
    paths = get(web, "/openapi.json").json()["paths"]
    private = [
        (method, re.sub(r"\{\w+\}", "1", path))
        for path, methods in paths.items()
        for method, operation in methods.items()
        if method == "post" or {} not in operation.get("security", [{}])
    ]
    assert len(private) == 11
    for method, path in private:
        for headers in ({}, bearer("guess"), bearer(web.blue)):
            response = browser.request(method, path, headers=headers, json={})
            assert (response.status_code, list(response.json())) == (401, ["detail"]), path


def test_nobody_acts_for_another_owners_bot(web):
    web.enter(web.red, "mine")
    assert web.upload(web.blue, "MINE").status_code == 403
    assert post(web, "/bots/mine/retire", web.blue).status_code == 403
    assert post(web, "/remote-bots", web.blue, name="mine").status_code == 403
    assert post(web, "/challenges", web.blue, bot="mine", opponent="mason").status_code == 403
    match = post(web, "/challenges", web.red, bot="mine", opponent="mason").json()
    assert (match["kind"], match["rated"], match["state"]) == ("challenge", False, "queued")
    assert post(web, "/bots/mine/retire", web.red).json()["versions"][0]["state"] == "retired"


def test_reasons_and_logs_are_for_the_owner(web):
    id = web.enter(web.red, "mine", reason="SECRET reason")
    match = web.queue("mine", "mason")
    web.change(Match, match.id, state="done")
    web.change(Version, id, state="benched")
    web.ladder.folder.check_log(id).write_bytes(b"x" * 2**20 + b"SECRET \xff log")
    web.ladder.folder.match(match.id).mkdir(parents=True)
    web.ladder.folder.match_log(match.id, id).write_text("SECRET output")
    log = f"/matches/{match.id}/logs/{id}"
    for path in (f"/versions/{id}", "/bots/mine", log):
        assert "SECRET" in get(web, path, web.red).text
        assert "SECRET" not in get(web, path, web.blue).text + get(web, path).text
    red, blue = web.browser(web.red), web.browser(web.blue)
    for path in ("/bots/mine", "/account", log):
        assert "SECRET" in red.get(path).text
        assert "SECRET" not in blue.get(path).text + web.client.get(path).text
    assert len(get(web, f"/versions/{id}", web.red).json()["log"]) < 300_000


@pytest.mark.parametrize("state", ["queued", "running", "void", "done"])
def test_the_key_is_shown_only_once_the_match_is_done(web, state):
    match = web.queue("random", "mason")
    web.change(Match, match.id, state=state)
    for path in (f"/api/v1/matches/{match.id}", "/api/v1/matches", f"/matches/{match.id}"):
        text = web.client.get(path).text
        assert hash_key(match.key) in text
        assert (match.key in text) == (state == "done")
    assert match.key not in get(web, "/queue").text
    if state != "done":
        web.ladder.folder.match(match.id).mkdir(parents=True)
        web.ladder.folder.record(match.id).write_text(match.key)
        assert get(web, f"/matches/{match.id}/record").status_code == 404


def test_uploads_are_refused_without_a_sandbox(web):
    web.status.sandboxed = False
    response, me = web.upload(web.red, "mine"), get(web, "/me", web.red).json()
    assert response.status_code == 403
    assert "sandbox does not work" in response.json()["detail"]
    assert (me["may_upload"], me["why_not"]) == (False, response.json()["detail"])
    web.status.trust_bots = True
    assert web.upload(web.red, "mine").status_code == 201


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/api/v1/versions", {}, 413),
        ("/api/v1/versions", {"Content-Length": str(2**23)}, 413),
        ("/api/v1/versions", {"Authorization": "Bearer guess"}, 401),
        ("/api/v1/challenges", {}, 413),
        ("/sign-in", {"Content-Type": "application/x-www-form-urlencoded"}, 413),
        ("/account/upload", {"Content-Type": "multipart/form-data; boundary=x"}, 303),
    ],
)
def test_a_refused_body_is_drained_no_further_than_twice_an_upload(web, path, headers, status):
    read = []

    async def body():
        for number in range(100):
            read.append(number)
            yield b"#" * 2**16

    headers = bearer(web.red) | headers
    response = with_client(web, lambda client: client.post(path, content=body(), headers=headers))
    assert (response.status_code, len(read)) == (status, 33)
    assert response.headers["connection"] == "close"
    assert not any(web.ladder.folder.scratch.iterdir())


def test_an_owner_has_only_a_few_uploads_under_way(web, monkeypatch):
    monkeypatch.setattr(guards, "_DRAIN_SILENCE_SECONDS", 0.01)

    async def upload_four(client):
        go_on = asyncio.Event()

        async def body():
            await go_on.wait()
            yield SOURCE

        async def upload():
            path = "/api/v1/versions?filename=mine.py"
            response = await client.post(path, content=body(), headers=bearer(web.red))
            go_on.set()
            return response.status_code

        return await asyncio.gather(*(upload() for _ in range(4)))

    assert sorted(with_client(web, upload_four)) == [201, 201, 201, 429]


def test_a_crowd_that_wants_different_records_is_turned_away_while_pages_are_served(web):
    paths = []
    for _ in range(MAX_WAITING + 1):
        match = web.queue("random", "mason")
        web.change(Match, match.id, state="done")
        web.ladder.folder.match(match.id).mkdir(parents=True)
        web.ladder.folder.record(match.id).write_text("damaged")
        paths.append(f"/api/v1/matches/{match.id}/record")

    async def crowd(client):
        async with web.app.state.site.copies._turn:  # As during a long replay.
            asking = [asyncio.create_task(client.get(path)) for path in paths]
            [refused], waiting = await asyncio.wait(asking, return_when=asyncio.FIRST_COMPLETED)
            assert (await client.get("/")).status_code == 200
        [damaged], _ = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
        return refused.result(), damaged.result()

    refused, damaged = with_client(web, crowd)
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "5")
    assert damaged.status_code == 503
    assert "could not be read" in damaged.json()["detail"]


def test_paging_gives_each_of_a_versions_matches_once(web):
    sides = [("random", "mason"), ("mason", "charlie"), ("charlie", "random")] * 3
    matches = [web.queue(*pair) for pair in sides]
    seen, params = [], {"version_id": matches[0].second_id, "limit": 2}
    while params.get("before", 1):
        page = get(web, "/matches", **params).json()
        seen += [match["id"] for match in page["matches"]]
        params["before"] = page["next_before"]
    assert seen == [8, 7, 5, 4, 2, 1]


def test_head_to_head_is_seen_from_each_side(web):
    with web.ladder.db.write() as session:
        session.add(Pairing(first_id=1, second_id=2, scored_4=3, scored_2=1))
    rows = [get(web, f"/versions/{id}").json()["head_to_head"][0] for id in (1, 2)]
    seen = [(row["opponent"]["id"], row["games"], row["score"]) for row in rows]
    assert seen == [(2, 8, 0.875), (1, 8, 0.125)]


def test_health_fails_when_the_engine_is_stuck(web):
    def statuses():
        return [web.client.get(path).status_code for path in ("/health", "/api/v1/health")]

    assert statuses() == [200, 200]
    web.status.problem = "The disk is full."
    assert statuses() == [503, 503]
    web.status.problem, web.status.heartbeat_at = "", time.time() - 600
    assert statuses() == [503, 503]
    assert "10 minutes" in get(web, "/health").json()["problem"]


def test_a_season_shows_its_final_and_later_what_was_archived(web):
    with web.ladder.db.write() as session:
        finals.start_final(session, 2, 2, samples=True)
    web.change(Match, 1, state="done", second_wins=2)
    season = get(web, "/seasons/1").json()
    assert [(row["name"], row["points"]) for row in season["final"]] == [
        ("random", 2),
        ("mason", 0),
    ]
    assert "The final is over: random v1 wins" in web.client.get("/").text
    standings = {"bots": season["bots"][:1], "final": season["final"]}
    web.change(Season, 1, standings=standings, archived_at=time.time())
    assert len(get(web, "/seasons/1").json()["bots"]) == 1
    assert 'id="final"' in web.client.get("/seasons/1").text


def test_no_page_scans_or_sorts_the_matches(web):
    web.enter(web.red, "mine")
    web.queue("mine", "mason")
    browser, engine, asked = web.browser(web.red), web.ladder.db.engine, []
    event.listen(engine, "before_cursor_execute", lambda *args: asked.append(args[2:4]))
    pages = "/ /bots/mine /matches /matches?version_id=2&before=9 /matches/1 /queue /health"
    for path in (*pages.split(), "/account", "/seasons/1"):
        assert browser.get(path).status_code == 200
    about_matches = [(sql, values) for sql, values in asked if "FROM matches" in sql]
    assert about_matches
    with engine.connect() as connection:
        for sql, values in about_matches:
            plan = str(connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values).all())
            is_newest_few = "WHERE" not in sql and "LIMIT" in sql
            assert "TEMP B-TREE" not in plan, sql
            assert is_newest_few or "SCAN matches" not in plan, sql


ODD = st.text(max_size=12) | st.sampled_from(
    ["0", "1", "2", "-1", "9" * 19, "9" * 5000, "1e3", "mason", "\0", "../x", "%ff", "bot.py"]
)
BODIES = st.binary(max_size=40) | st.sampled_from(
    [
        b'{"name": "\\ud800", "bot": "\\udc00", "opponent": "\\u0000"}',
        b'{"name": "\\u0000", "bot": "mason", "opponent": NaN}',
        b"[" * 9000,
        b"name=%ff%00&token=%ed%a0%80&csrf=CSRF",
        b'--x\r\nContent-Disposition: form-data; name="csrf"\r\n\r\nCSRF\r\n--x\r\n'
        b'Content-Disposition: form-data; name="file"; filename="+2AA-.py"\r\n\r\n1\r\n--x--',
    ]
)
TYPES = st.sampled_from(
    [
        "application/json",
        "application/x-www-form-urlencoded",
        "multipart/form-data",
        *(f"multipart/form-data; boundary=x; charset={c}" for c in ("utf-7", "hex", "undefined")),
    ]
)


@pytest.mark.slow
def test_no_input_makes_a_server_error(web):
    web.queue("random", "mason")
    browser = web.browser(web.red)
    csrf = form_token(browser).encode()
    routes = [route for module in (api, pages, account) for route in module.router.routes]
    routes = [(min(route.methods), route.path) for route in routes if route.path != "/sign-out"]
    keys = st.sampled_from(["before", "limit", "version", "version_id", "name", "filename"])

    @settings(max_examples=300, deadline=None, derandomize=True, suppress_health_check=HealthCheck)
    @given(
        st.sampled_from([*routes, ("GET", "/static/{x}")]),
        ODD,
        st.dictionaries(keys, ODD),
        BODIES,
        TYPES,
    )
    def ask(route, part, params, body, kind):
        method, path = route
        response = browser.request(
            method,
            re.sub(r"\{\w+\}", lambda _: quote(part, safe="").replace(".", "%2E"), path),
            params=params,
            content=body.replace(b"CSRF", csrf),
            headers={"Content-Type": kind, **bearer(web.red)},
        )
        assert response.status_code < 500
        if response.is_client_error and path.startswith("/api"):
            assert isinstance(response.json()["detail"], str)

    ask()
