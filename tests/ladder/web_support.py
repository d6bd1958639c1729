"""The web site alone, on a real ladder's folder, with no engine behind it."""

import asyncio
import copy
import html
import math
import re

import httpx
import pytest
from fastapi.datastructures import State
from fastapi.testclient import TestClient

from referee.ladder.entries import accounts
from referee.ladder.ranking import fixtures
from referee.ladder.status import ServerStatus
from referee.ladder.store import queries
from referee.ladder.store.tables import MatchKind, Version
from referee.ladder.web.app import create_app
from referee.ladder.web.site import Site
from tests.ladder.support import bearer, quick_ladder

SOURCE = b"from spades_sdk import run\nfrom spades_bots.mason import Mason\nrun(Mason)\n"

_APPS = {}


def app_for(ladder, status):
    """Routes are slow to build, so ladders with the same settings share theirs, and no state."""
    settings = ladder.folder.settings.read_text()
    if settings not in _APPS:
        _APPS[settings] = create_app(ladder, status)
    app = copy.copy(_APPS[settings])
    app.state = State({"site": Site(ladder, status)})
    return app


class Web:
    """`red` and `blue` are the tokens of two owners."""

    def __init__(self, folder, settings=None):
        self.ladder = quick_ladder(folder, {"uploads": {"max_mb": 1}, **(settings or {})}, bench=())
        self.status = ServerStatus(sandboxed=True, trust_bots=False, remote_address="127.0.0.1:9")
        self.status.heartbeat_at = math.inf  # Or the absent engine would come to seem stuck.
        self.app = app_for(self.ladder, self.status)
        self.client = self.browser()
        with self.ladder.db.write() as session:
            self.red, self.blue = (accounts.invite(session, n) for n in ("team-red", "team-blue"))

    def browser(self, token=None, url="http://testserver"):
        """A client with cookies of its own, signed in if there is a token."""
        client = TestClient(self.app, base_url=url, follow_redirects=False)
        if token:
            assert send_form(client, "/sign-in", token=token).status_code == 303
        return client

    def upload(self, token, name, content=SOURCE):
        params = {"name": name, "filename": "bot.py"}
        return self.client.post(
            "/api/v1/versions", params=params, content=content, headers=bearer(token)
        )

    def enter(self, token, name, state="active", **columns):
        """The id of a version that is put in this state without a check."""
        id = self.upload(token, name).json()["id"]
        self.change(Version, id, state=state, **columns)
        return id

    def change(self, table, id, **columns):
        with self.ladder.db.write() as session:
            row = session.get_one(table, id)
            for name, value in columns.items():
                setattr(row, name, value)

    def queue(self, first, second):
        with self.ladder.db.write() as session:
            bots = (queries.find_bot(session, name) for name in (first, second))
            sides = [queries.entered_version(session, bot) for bot in bots]
            return fixtures.queue_match(session, *sides, MatchKind.LADDER, 2)


def text_of(client, path):
    """A page's words, without its markup."""
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", client.get(path).text)).split())


def with_client(web, use):
    async def run():
        transport = httpx.ASGITransport(web.app)
        async with httpx.AsyncClient(transport=transport, base_url="http://testserver") as client:
            return await use(client)

    return asyncio.run(run())


def form_token(client):
    page = client.get("/sign-in", follow_redirects=True)
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


def send_form(client, path, *, headers=None, files=None, **fields):
    fields.setdefault("csrf", form_token(client))
    return client.post(path, data=fields, files=files, headers=headers)


@pytest.fixture(name="web")
def web_fixture(tmp_path):
    web = Web(tmp_path / "ladder")
    yield web
    web.ladder.db.close()
