"""Starting a bot and waiting for its hello."""

from __future__ import annotations

import asyncio
import os
import textwrap
from collections.abc import Callable
from typing import Self

from referee.bots.copies.mirror import with_real_paths
from referee.bots.environment.paths import activated
from referee.bots.spec import BotSpec, SpecKind
from referee.errors import RefereeError
from referee.processes import machine
from referee.processes.builds import BUILD_SECONDS
from referee.processes.loop import wait_for_any
from referee.processes.process import BotProcess, Reaper
from referee.seats import debugging
from referee.seats.clock import BotClock, format_seconds
from referee.seats.diagnosis import MEND, diagnose
from referee.seats.link import Link
from referee.seats.server import BotServer, HelloError
from spades_sdk.launch import COMPILED, COMPILING

_DIAL = (
    "Call the SDK's run(), or dial SPADES_ADDRESS with proxies off and send a Hello that holds "
    'SPADES_TOKEN. A bot on standard input and output needs protocol = "stdio" in its bot.toml.'
)
_STEP_SECONDS = 0.1
_RAW = "surrogateescape"
_READ = "Keep reading lines from standard input until it ends."


class BotStartError(RefereeError):
    """A bot did not get as far as its hello."""

    def __init__(
        self, bot: str, problem: str, log_tail: str = "", had_played: bool = False, fix: str = ""
    ) -> None:
        problem, log_tail = with_real_paths(problem), with_real_paths(log_tail)
        super().__init__(bot, problem, log_tail, had_played, fix)
        self.bot, self.problem, self.log_tail = bot, problem, log_tail
        self.had_played, self.fix = had_played, fix

    def __str__(self) -> str:
        fix = f"\nFix: {self.fix}" if self.fix else ""
        return f"{self.bot} {self.problem}{quote_log(self.log_tail)}{fix}"


def _start_error(spec: BotSpec, problem: str, log_tail: str, fix: str = "") -> BotStartError:
    """The error, with its cause if one can be found. Otherwise `fix` is the advice."""
    if found := diagnose(spec, with_real_paths(log_tail or problem)):
        problem, fix = f"{problem}: {found.cause}", found.fix
    return BotStartError(spec.name, problem, log_tail, fix=fix)


def quote_log(tail: str) -> str:
    """The end of a log, set off for an error message."""
    return f"\nThe end of its log:\n{textwrap.indent(tail, '  | ')}" if tail.strip() else ""


class Launcher:
    """Runs bots as child processes that dial a loopback port. Use it with `async with`."""

    clock: BotClock
    """Its room's."""

    def __init__(self, startup_time: float, trace: bool = False) -> None:
        self._startup_time, self._trace = startup_time, trace
        self._manual_seats = debugging.ManualSeats(startup_time)

    async def __aenter__(self) -> Self:
        machine.require_open_files()
        self._server = await BotServer(self._startup_time).__aenter__()
        self._reaper = Reaper()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._manual_seats.close()
        self._reaper.close()
        await self._server.__aexit__()

    async def connect(
        self, spec: BotSpec, on_output: Callable[[bytes], None], role: str = ""
    ) -> Link:
        """Start a new process of the bot, to play `role`. Closing the link ends it."""
        try:
            if spec.kind is SpecKind.MANUAL:
                link = await self._manual_seats.wait_for(spec.name)
            else:
                link = await self._start(spec, on_output)
        except HelloError as error:
            raise BotStartError(spec.name, str(error)) from None
        if self._trace:
            debugging.trace(link, spec.name if role == spec.name else f"{spec.name} [{role}]")
        return link

    async def _start(self, spec: BotSpec, on_output: Callable[[bytes], None]) -> Link:
        token, arrival = self._server.expect()
        env = {
            "PYTHONUNBUFFERED": "1",
            **machine.one_thread_each(),
            **activated(spec.environment, os.environ),
            "SPADES_ADDRESS": self._server.address,
            "SPADES_TOKEN": token,
        }
        # For bots whose gRPC library would send even loopback traffic to a proxy.
        for name in ("no_proxy", "NO_PROXY", "no_grpc_proxy"):
            exempt = env.get(name) or os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
            env[name] = f"127.0.0.1,{exempt}" if exempt and exempt != "*" else exempt or "127.0.0.1"
        cwd = spec.cwd
        if spec.copy:
            env, cwd, on_output = (
                spec.copy.environment(env),
                spec.copy.cwd,
                _naming_real_paths(on_output),
            )
        output = _Compiling(on_output)
        try:
            process = BotProcess(spec.adapted(spec.argv()), cwd, env, output.write, self._reaper)
        except OSError as error:
            arrival.cancel()
            if shortage := machine.shortage(error):
                raise RefereeError(f"cannot start {spec.name}: {shortage}") from None
            problem = f"could not be started: {error.filename or spec.argv()[0]}: {error.strerror}"
            raise _start_error(spec, problem, "") from None
        try:
            link = await self._await_hello(spec, process, arrival, lambda: output.is_compiling)
        except BaseException:
            arrival.cancel()
            process.end()
            raise
        link.attach(process)
        return link

    async def _await_hello(
        self,
        spec: BotSpec,
        process: BotProcess,
        arrival: asyncio.Future[Link],
        is_compiling: Callable[[], bool] = bool,
    ) -> Link:
        left, grace = self._startup_time, float(BUILD_SECONDS)
        while left > 0:
            if await wait_for_any((arrival, process.exited), step := min(left, _STEP_SECONDS)):
                break
            if is_compiling() and grace > 0:
                grace -= step
            else:
                left -= step
        if arrival.done():
            try:
                return arrival.result()
            except HelloError as error:
                raise BotStartError(spec.name, str(error), process.log_tail()) from None
        log, fix = process.log_tail(), _READ if spec.stdio else _DIAL
        if not process.exited.done():
            problem = f"did not connect within {format_seconds(self._startup_time)}"
            slow = "If it is only slow, raise --startup-time."
            raise BotStartError(
                spec.name, problem, log, fix=slow if spec.stdio else f"{slow} {fix}"
            )
        if process.exited.result() != 0:
            fix = MEND if log.strip() else "Run its command by hand to see why."
        raise _start_error(spec, f"{process.describe_exit()} before it connected", log, fix)


class _Compiling:
    """Passes on a bot's output, and sees from it whether the search library is being compiled."""

    def __init__(self, write: Callable[[bytes], None]) -> None:
        self._write, self.is_compiling = write, False

    def write(self, lines: bytes) -> None:
        began, ended = lines.rfind(COMPILING.encode()), lines.rfind(COMPILED.encode())
        if began != ended:
            self.is_compiling = began > ended
        self._write(lines)


def _naming_real_paths(write: Callable[[bytes], None]) -> Callable[[bytes], None]:
    return lambda lines: write(with_real_paths(lines.decode("utf-8", _RAW)).encode("utf-8", _RAW))


def labelled(label: str, write: Callable[[bytes], None]) -> Callable[[bytes], None]:
    """Start each line of one process's output with a label, as several share a log."""
    prefix = f"[{label}] ".encode()
    return lambda lines: write(prefix + lines[:-1].replace(b"\n", b"\n" + prefix) + b"\n")
