"""`referee play --web`: one table, on a web server of its own."""

from __future__ import annotations

import asyncio
import ipaddress
import os
import platform
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from urllib.parse import urlsplit

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.exception_handlers import http_exception_handler
from fastapi.responses import PlainTextResponse, RedirectResponse, Response

from referee.analysis.review.judgements import Judged
from referee.analysis.review.run import DEFAULT_COACH, Review
from referee.bots.naming import resolve_bots
from referee.bots.spec import SEARCH_EXTRA
from referee.errors import InputError, RefereeError
from referee.matches.settings import Settings
from referee.playing.game import PlayCommand, read_seats
from referee.playing.hints import Coach
from referee.playing.live import PERSON, LiveGame, ReviewOffer
from referee.playing.routes import Pass, table_routes
from referee.seats.launch import Launcher
from referee.seats.listener import Listener
from referee.serving.addresses import listen, web_url
from referee.serving.guards import Guards
from referee.serving.server import WebServer
from referee.text import printable, say
from referee.viewer.page import render_page
from spades_sdk.spelling import SEAT_NAMES

_MOST_CONNECTIONS = 400


class BrowserGame(PlayCommand):
    """Making one takes the port and opens the record. Then `play` it, until Ctrl-C."""

    def __init__(
        self, bots: Sequence[str], seat: str | None, settings: Settings, host: str, port: int
    ) -> None:
        super().__init__(*read_seats(bots, seat, web=True), settings)
        # Among four names, the host has no seat unless only one is a person's.
        own = [n for n, name in self.people.items() if name == PERSON or len(self.people) == 1]
        self._own_seat = own[0] if own else None
        self._host, self._socket = host, listen(host, port)
        self.context.open_record("play")

    def play(self) -> None:
        with self._socket:
            self.context.run(self._serve)

    async def _serve(self) -> None:
        coach = self._coach()
        live = self.new_game(coach)
        passes = [Pass(live, seat) for seat in (*sorted(self.people), None)]
        once: dict[str, Pass] = {}
        server = WebServer(table_app(passes, self._host, once), _MOST_CONNECTIONS)
        serving = asyncio.create_task(server.serve([self._socket]))
        try:
            self._print_links(passes)
            self._open_browser(passes, once)
            await live.play()
            self.is_over = True
            if fault := self.bots_fault(live):
                say(fault)
            say("The game is over. Its review opens from the table until you press Ctrl-C.")
            await self._review(live, isinstance(coach, Coach))
            await asyncio.shield(serving)
        finally:
            live.close()
            server.should_exit = True
            await serving

    def _coach(self) -> Coach | str:
        try:
            (bot,) = resolve_bots([DEFAULT_COACH], ())
        except InputError:
            return f"Hints need the search extra: {SEARCH_EXTRA}"
        return Coach(bot, Launcher(self.context.startup_time), self)

    async def _review(self, live: LiveGame, has_coach: bool) -> None:
        """Without a coach's values, the replay still opens."""
        record, line = self.context.recording.path, live.line
        assert record and line
        judged: Judged | None = None
        why = f"A coach's review needs the search extra: {SEARCH_EXTRA}"
        if has_coach:
            live.offer_review(ReviewOffer("working"))
            try:
                review = Review(record, DEFAULT_COACH, (), Settings(), Listener())
                await review.judge()
                judged, why = review.judged(), ""
            except RefereeError as error:
                say(f"No review: {error}")
                why = "The coach could not review this game."
        # A fault's trace quotes the bot's code, which a friend may not be meant to read.
        failed = {line["seats"][fault["seat"]] for fault in line["faults"]}
        render = partial(render_page, record, back=("Table", "./"), review=judged)

        @cache
        def page(seat: int | None) -> str:
            is_host = seat is not None and seat == self._own_seat
            return render(seat=seat, private_of=None if is_host else set(self.names) - failed)

        live.offer_review(ReviewOffer("ready", why, page))

    def _print_links(self, passes: Sequence[Pass]) -> None:
        address, port = self._socket.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        url = web_url(_own_address() if bound.is_unspecified else self._host, port)
        for each in passes:
            who = "Onlookers"
            if each.seat is not None:
                whose = "you" if each.seat == self._own_seat else "a person"
                who = f"{SEAT_NAMES[each.seat]} ({whose})"
            print(f"{who + ':':<18}{printable(url)}{each.path}", flush=True)
        if bound.is_loopback and len(self.people) > 1:
            say("These links work on this machine only. For other machines, add --host 0.0.0.0")
        say("Open a link in a browser. Ctrl-C stops the table, and keeps the game so far.")

    def _open_browser(self, passes: Sequence[Pass], once: dict[str, Pass]) -> None:
        """By a link that works once, since the machine's other users can read a command line."""
        own = (each for each in passes if each.seat == self._own_seat)
        if _has_screen():
            once[word := secrets.token_urlsafe(16)] = next(own)
            url = f"{web_url(*self._socket.getsockname()[:2])}/open/{word}"
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def table_app(passes: Sequence[Pass], host: str, once: dict[str, Pass]) -> Guards:
    machine = socket.gethostname().lower()
    names = {"localhost", host.lower(), machine, f"{machine.partition('.')[0]}.local"}

    async def check_host(request: Request) -> None:
        """Another site can point its own name at this machine, but not a plain address."""
        with suppress(ValueError):
            name = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
            if name in names or ipaddress.ip_address(name):
                return
        raise HTTPException(421, "Open the table at the address that the command printed.")

    app = FastAPI(openapi_url=None, redirect_slashes=False, dependencies=[Depends(check_host)])
    app.include_router(table_routes({each.secret: each for each in passes}.get))

    @app.get("/open/{word}")
    async def open_once(word: str) -> Response:
        if not (found := once.pop(word, None)):
            raise HTTPException(404, "Use the link that the command printed.")
        return RedirectResponse(found.path)

    @app.exception_handler(HTTPException)
    async def refuse(request: Request, error: HTTPException) -> Response:
        """A person who follows an old link reads this."""
        if request.method == "GET":
            return PlainTextResponse(error.detail, error.status_code)
        return await http_exception_handler(request, error)

    return Guards(app, {})


def _has_screen() -> bool:
    """Whether somebody sits here. Without a display, a text browser would take the terminal."""
    has_display = not os.environ.keys().isdisjoint({"DISPLAY", "WAYLAND_DISPLAY"})
    return sys.stdout.isatty() and (has_display or platform.system() in ("Windows", "Darwin"))


def _own_address() -> str:
    """How another machine on the network is likely to reach this one."""
    name = socket.gethostname()
    with suppress(OSError, UnicodeError):
        return next((a for a in socket.gethostbyname_ex(name)[2] if not a.startswith("127.")), name)
    return name
