"""A live game in this process, with pages that keep every byte that its routes send them."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress

import httpx

from referee.bots.spec import BotSpec, SpecKind
from referee.game.schedule import Schedule
from referee.playing.browser import table_app
from referee.playing.live import LiveGame
from referee.playing.routes import Pass
from referee.records.header import Header
from referee.records.writer import RecordWriter
from referee.seats.launch import Launcher
from referee.seats.listener import Listener


def as_bot(bot_class, name="bot"):
    return BotSpec(name=name, kind=SpecKind.CLASS, bot_class=bot_class)


class Page:
    def __init__(self, app, link):
        self.states = {}
        """The bytes of each, by version."""
        self.answers = []
        self._app, self._link, self._news = app, link, asyncio.Event()
        url = f"http://localhost{link.path}"
        self.client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url=url)

    async def listen(self):
        """httpx would hold the stream back until it ends."""

        async def send(message):
            if (body := message.get("body", b"")).startswith(b"data: "):
                self.state = json.loads(body[6:])
                self.states[self.state["version"]] = body
                self._news.set()
            else:
                self.answers.append(message)

        scope = {"type": "http", "method": "GET", "path": f"{self._link.path}events"}
        scope |= {"headers": [(b"host", b"localhost")], "query_string": b""}
        await self._app(scope, asyncio.Event().wait, send)

    async def until(self, condition):
        """The latest state, once it meets the condition."""
        async with asyncio.timeout(60):
            while not (self._link.game.version in self.states and condition(self.state)):
                self._news.clear()
                await self._news.wait()
        return self.state

    async def ask(self, after=0):
        return (await self.until(lambda s: s["ask"] and s["ask"]["turn"] > after))["ask"]

    async def post(self, route, status=204, **body):
        answer = await self.client.post(route, json=body)
        assert answer.status_code == status, answer.text
        self.answers.append((answer.status_code, answer.headers.raw, answer.content))
        return answer

    async def choose(self, choice=None):
        """Alone with bots: make this choice or the last legal one, and wait for what follows."""
        ask = await self.ask()
        await self.post("choice", turn=ask["turn"], choice=choice or ask["legal"][-1])
        return await self.until(
            lambda s: s["phase"] != "playing" or (s["ask"] or ask)["turn"] > ask["turn"]
        )


@asynccontextmanager
async def table(rules, bot, people, seed="1", record=None, **options):
    """The game, and its pages by seat. The game is stopped at the end, if it has not ended."""
    names = tuple("human" if seat in people else bot.name for seat in range(4))
    header = Header(seed=seed, rules=rules, schedule=Schedule((names,), 1, duplicate=False))

    def keep(line):
        if record:
            with RecordWriter.create(record, header) as writer:
                writer.append(line)

    live = LiveGame(header, {bot.name: bot}, people, Launcher(30), Listener(), keep, **options)
    links = [Pass(live, seat) for seat in (*people, None)]
    app = table_app(links, "localhost", {})
    pages = {link.seat: Page(app, link) for link in links}
    listening = [asyncio.create_task(page.listen()) for page in pages.values()]
    playing = asyncio.create_task(live.play())
    try:
        yield live, pages
    finally:
        playing.cancel()
        with suppress(asyncio.CancelledError):
            await playing
        live.close()
        await asyncio.gather(*listening)
