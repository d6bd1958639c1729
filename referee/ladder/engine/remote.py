"""Where remote bots dial in, and their matches, which are played in the server's process."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Self

import grpc
from sqlalchemy import select, update
from sqlalchemy.exc import OperationalError

from referee.errors import InputError, RefereeError
from referee.ladder.entries.accounts import hash_token
from referee.ladder.ladder import Ladder
from referee.ladder.store.queries import IS_ENTERED
from referee.ladder.store.tables import Bot, Version
from referee.matches.runner import play_shard
from referee.matches.shard import Shard
from referee.seats import messages
from referee.seats.link import MAX_MESSAGE_BYTES, Link
from referee.seats.listener import Listener
from referee.seats.remote import Presence, RemoteLink
from referee.seats.server import new_server, read_hello, version_problem

if TYPE_CHECKING:
    from referee.seats.link import Context

_HELLO_SECONDS = 10.0
_MAX_STRANGERS = 64
_PING_SECONDS = 5.0
_POLL_SECONDS = 0.5
# A bot dials again after each match, and that is no absence.
_ONLINE_GRACE_SECONDS = 3.0
_OPTIONS = {
    "grpc.max_receive_message_length": MAX_MESSAGE_BYTES + 1024,
    "grpc.max_concurrent_streams": 4,
    "grpc.max_connection_idle_ms": 60_000,
    "grpc.http2.max_pings_without_data": 0,
}
_UNKNOWN_TOKEN = "the ladder does not know this token, or it was replaced, revoked or retired"

log = logging.getLogger(__name__)


class RemoteAwayError(RefereeError):
    """A remote bot left before its match began. Nothing was dealt, so nothing is lost."""


class RemoteGate:
    """Use it with `async with`. Without a port in the settings, it does nothing."""

    def __init__(self, ladder: Ladder) -> None:
        self.address: str | None = None
        self._ladder = ladder
        self._server: grpc.aio.Server | None = None
        self._presences: dict[int, Presence] = {}
        """By version."""
        self._token_hashes: dict[int, str] = {}
        self._strangers = 0

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self._store_online, set())
        if self._ladder.settings.remote.port:
            self._server = new_server(self._admit, _OPTIONS | self._ping_options())
            self._listen(self._server)
            await self._server.start()
            self._keeper = asyncio.create_task(self._keep_in_step())
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._server:
            self._keeper.cancel()
            await self._server.stop(None)

    async def play(self, shard: Shard, listener: Listener, remotes: Mapping[str, int]) -> None:
        """`remotes` gives the version of each bot in the shard that is remote."""
        control = shard.header.clock
        assert control

        async def connect(version: int) -> Link:
            return RemoteLink(self._presences[version], control)

        for label, version in remotes.items():
            try:
                await asyncio.wait_for(
                    self._presences[version].open_stream(), _ONLINE_GRACE_SECONDS
                )
            except (KeyError, TimeoutError):
                raise RemoteAwayError(f"{label} was offline when the match was to start") from None
        connectors = {label: partial(connect, version) for label, version in remotes.items()}
        await play_shard(shard, listener, remotes=connectors)

    def _ping_options(self) -> dict[str, int]:
        """A bot with one thread answers no ping while it thinks, so it has the clock's time too."""
        clock = self._ladder.settings.matches.clock
        timeout_ms = round(1000 * (_PING_SECONDS + clock.move_time + clock.time_bank))
        return {
            "grpc.keepalive_time_ms": round(1000 * _PING_SECONDS),
            "grpc.keepalive_timeout_ms": timeout_ms,
            "grpc.http2.ping_timeout_ms": timeout_ms,
        }

    def _listen(self, server: grpc.aio.Server) -> None:
        folder, remote = self._ladder.folder, self._ladder.settings.remote
        where = f"{folder.settings}: [remote]"
        host = f"[{remote.host}]" if ":" in remote.host else remote.host
        address = f"{host}:{remote.port}"
        if bool(remote.certificate) != bool(remote.private_key):
            raise InputError(f"{where} needs both certificate and private_key, or neither")
        try:
            if remote.certificate:
                key = (folder.root / remote.private_key).read_bytes()
                chain = (folder.root / remote.certificate).read_bytes()
                server.add_secure_port(address, grpc.ssl_server_credentials([(key, chain)]))
            else:
                server.add_insecure_port(address)
        except OSError as error:
            raise InputError(f"{where}: cannot read {error.filename}: {error.strerror}") from None
        except RuntimeError:
            also = ", and that the two PEM files belong together" if remote.certificate else ""
            raise InputError(
                f"{where}: cannot listen on {address}; check that the port is free{also}"
            ) from None
        self.address = remote.public_address or (
            f"tls://{address}" if remote.certificate else address
        )

    async def _admit(self, _requests: object, context: Context) -> None:
        if self._strangers >= _MAX_STRANGERS:
            await context.abort(grpc.StatusCode.UNAVAILABLE, "too many are dialling; try again")
        self._strangers += 1
        try:
            hello = await read_hello(context, _HELLO_SECONDS)
            token_hash = hash_token(hello.token)
            version = (await asyncio.to_thread(self._versions_of, [token_hash])).get(token_hash)
        finally:
            self._strangers -= 1
        if version is None:
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, _UNKNOWN_TOKEN)
        if problem := version_problem(hello):
            await context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"the bot {problem}")
        stream, settings = Link(hello), self._ladder.settings
        stream.send(messages.welcome(settings.rules, settings.matches.clock, {}, reconnect=True))
        if presence := self._presences.get(version):
            presence.arrive(stream)
        else:
            presence = self._presences[version] = Presence(stream)
        self._token_hashes[version] = token_hash
        try:
            await stream.serve(context)
        finally:
            presence.leave(stream)
        if presence.stream is not stream:
            # Two processes with one token would otherwise unseat each other for ever.
            problem = "another process has dialled in with this token"
            await context.abort(grpc.StatusCode.FAILED_PRECONDITION, problem)

    async def _keep_in_step(self) -> None:
        """Tell the database who is online, and drop those whose tokens it no longer has."""
        stored: set[int] = set()
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            online = {
                version: self._token_hashes[version]
                for version, presence in self._presences.items()
                if presence.seconds_away < _ONLINE_GRACE_SECONDS
            }
            try:
                valid = await asyncio.to_thread(self._versions_of, list(online.values()))
                for version, token_hash in online.items():
                    if valid.get(token_hash) != version:
                        self._presences[version].stream.close()
                if (present := online.keys() & set(valid.values())) != stored:
                    await asyncio.to_thread(self._store_online, present)
                    stored = present
            except OperationalError as error:
                log.warning("cannot note which remote bots are online: %s", error.orig)

    def _versions_of(self, token_hashes: list[str]) -> dict[str | None, int]:
        query = select(Bot.token_hash, Version.id).join(Version.bot)
        query = query.where(Bot.token_hash.in_(token_hashes), IS_ENTERED)
        with self._ladder.db.read() as session:
            return {row.token_hash: row.id for row in session.execute(query)}

    def _store_online(self, versions: set[int]) -> None:
        bots = select(Version.bot_id).where(Version.id.in_(versions))
        with self._ladder.db.write() as session:
            session.execute(update(Bot).where(Bot.online).values(online=False))
            session.execute(update(Bot).where(Bot.id.in_(bots)).values(online=True))
