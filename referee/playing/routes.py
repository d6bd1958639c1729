"""The routes under a table's secret links, for one table or many.

    GET  /table/SECRET/           the page. The others are relative to it
    GET  events                   server-sent events: each one's data is a whole state, as in
                                  `state.py`. The stream ends after a state that is `closed`
    GET  state                    the same, once
    POST choice     {turn, choice}    `ask.turn`, and one of `ask.legal`
    POST hint       {turn}
    POST take-back  {turn}
    POST go-on      {hand}            the index of the hand whose score has been read
    GET  review                   a page, once the state links to it

A POST is JSON. It answers 204, and its effect comes as a state. A refusal is {detail}, a sentence.
Its status is 409 if the table has moved on, as after a double tap, or the choice is illegal.
"""

from __future__ import annotations

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse
from pydantic import BaseModel, StrictInt, ValidationError

from referee.errors import RefereeError
from referee.playing.live import LiveGame
from referee.playing.refusals import RefusedError
from referee.playing.state import CHOICES, state_for
from referee.serving.guards import is_from_here
from referee.viewer.page import render_live_page

PREFIX = "/table"
MOST_PAGES_AT_A_SEAT, MOST_ONLOOKERS = 10, 50

# A write finds out that a page has gone, and keeps a proxy from closing the stream.
_QUIET_SECONDS = 15
# Each page carries the rest of its policy, which a header cannot loosen.
_PAGE_HEADERS = {"Content-Security-Policy": "frame-ancestors 'none'"}


@dataclass
class Pass:
    """What a secret link admits to: a seat at a game, or `None` to look on."""

    game: LiveGame
    seat: int | None
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(16), repr=False)
    back: tuple[str, str] | None = None
    """The label and the address of a link at the top of its page."""
    open_pages: int = 0
    _state: tuple[int, str] = field(default=(-1, ""), init=False, repr=False)

    @property
    def path(self) -> str:
        return f"{PREFIX}/{self.secret}/"

    def state_text(self) -> str:
        """Made once for each version, however many pages are open."""
        if self._state[0] != self.game.version:
            state = state_for(self.game, self.seat)
            self._state = self.game.version, json.dumps(state, separators=(",", ":"))
        return self._state[1]


class _AtTurn(BaseModel):
    turn: StrictInt


class _Chosen(_AtTurn):
    choice: str


class _AtHand(BaseModel):
    hand: StrictInt


_Body = TypeVar("_Body", bound=BaseModel)


def table_routes(
    find: Callable[[str], Pass | None], is_ours: Callable[[Request], bool] = is_from_here
) -> APIRouter:
    """`find` looks a secret up. Serve them behind `Guards`, on the games' own event loop."""
    router = APIRouter(prefix=PREFIX + "/{secret}", include_in_schema=False)

    def admit(secret: str) -> Pass:
        if found := find(secret):
            return found
        raise HTTPException(404, "There is no table at this link. It may have closed.")

    async def read(
        secret: str, request: Request, shape: type[_Body]
    ) -> tuple[LiveGame, int, _Body]:
        found = admit(secret)
        if not is_ours(request):
            raise HTTPException(403, "Another site cannot play at this table.")
        if found.seat is None:
            raise HTTPException(403, "This link is for onlookers.")
        if request.headers.get("content-type", "").partition(";")[0] != "application/json":
            raise HTTPException(415, "Send application/json.")
        try:
            return found.game, found.seat, shape.model_validate_json(await request.body())
        except ValidationError:
            keys = " and ".join(shape.model_fields)
            raise HTTPException(400, f"Send a JSON object with {keys}.") from None

    @router.get("")
    async def add_slash(secret: str) -> Response:
        return RedirectResponse(f"{admit(secret).secret}/")

    @router.get("/")
    async def show_table(secret: str) -> Response:
        return HTMLResponse(render_live_page(admit(secret).back), headers=_PAGE_HEADERS)

    @router.get("/state")
    async def show_state(secret: str) -> Response:
        return Response(admit(secret).state_text(), media_type="application/json")

    @router.get("/events")
    async def stream_states(secret: str) -> Response:
        found = admit(secret)
        if found.open_pages >= (MOST_ONLOOKERS if found.seat is None else MOST_PAGES_AT_A_SEAT):
            raise HTTPException(429, "Too many pages have this link open. Close one.")
        unbuffered = {"X-Accel-Buffering": "no"}
        return StreamingResponse(_states(found), media_type="text/event-stream", headers=unbuffered)

    @router.get("/review")
    async def show_review(secret: str) -> Response:
        found = admit(secret)
        if not (render := found.game.review.page):
            raise HTTPException(404, "The review opens once the game is over.")
        try:
            return HTMLResponse(await asyncio.to_thread(render, found.seat), headers=_PAGE_HEADERS)
        except RefereeError:
            raise HTTPException(404, "The game's record can no longer be read.") from None

    @router.post("/choice", status_code=204)
    async def choose(secret: str, request: Request) -> None:
        game, seat, body = await read(secret, request, _Chosen)
        if body.choice not in CHOICES:
            raise HTTPException(400, "That is neither a card nor a bid.")
        with _refusing():
            game.choose(seat, body.turn, CHOICES[body.choice])

    @router.post("/hint", status_code=204)
    async def ask_hint(secret: str, request: Request) -> None:
        game, seat, body = await read(secret, request, _AtTurn)
        with _refusing():
            game.ask_hint(seat, body.turn)

    @router.post("/take-back", status_code=204)
    async def take_back(secret: str, request: Request) -> None:
        game, seat, body = await read(secret, request, _AtTurn)
        with _refusing():
            game.take_back(seat, body.turn)

    @router.post("/go-on", status_code=204)
    async def go_on(secret: str, request: Request) -> None:
        game, seat, body = await read(secret, request, _AtHand)
        game.go_on(seat, body.hand)

    return router


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        raise HTTPException(409, str(error)) from None


async def _states(found: Pass) -> AsyncIterator[str]:
    game = found.game
    found.open_pages += 1
    try:
        game.watch()
        yield "retry: 1000\n\n"
        sent = -1
        while True:
            if game.version > sent:
                sent, is_last = game.version, game.is_closed
                yield f"data: {found.state_text()}\n\n"
                if is_last:
                    return
            try:
                await asyncio.wait_for(game.changed(sent), _QUIET_SECONDS)
            except TimeoutError:
                yield ":\n\n"
    finally:
        found.open_pages -= 1
