"""Playing a shard in a referee process of its own, which reports back as it goes.

The parent writes the pickled shard to the child's input, and closes that input to stop it. So
the child also ends, with its bots, when the parent is killed.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import pickle
import struct
import sys
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

from referee.errors import RefereeError
from referee.matches.shard import Shard, ShardListener
from referee.processes.logs import CappedLog
from referee.processes.machine import relax_garbage_collector
from referee.records.lines import GameLine

_LENGTH = struct.Struct("<I")
_STOP_SECONDS = 1.0


class ShardLostError(RefereeError):
    """The process died before its shard was done. No bot is to blame."""


async def play_in_child(shard: Shard, listener: ShardListener) -> None:
    """Like `play_shard`. When cancelled, it still delivers the games that had ended."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "referee.matches.child"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    assert child.stdin and child.stdout
    relay = asyncio.create_task(_relay(child.stdout, listener))
    try:
        child.stdin.write(_frame(shard))
        is_done = await asyncio.shield(relay)
    finally:
        child.stdin.close()
        await asyncio.wait([relay], timeout=_STOP_SECONDS)
        relay.cancel()
        with contextlib.suppress(ProcessLookupError):
            child.kill()
        await asyncio.gather(relay, return_exceptions=True)
        await child.communicate()
    if not is_done:
        raise ShardLostError(f"a referee process ended early, with status {child.returncode}")


async def _relay(pipe: asyncio.StreamReader, listener: ShardListener) -> bool:
    """Whether the child got to the end of its shard."""
    while True:
        try:
            (length,) = _LENGTH.unpack(await pipe.readexactly(_LENGTH.size))
            event, *arguments = pickle.loads(await pipe.readexactly(length))
        except asyncio.IncompleteReadError:
            return False
        if event == "done":
            return True
        if event == "failed":
            raise arguments[0]
        getattr(listener, event)(*arguments)


def _frame(value: object) -> bytes:
    data = pickle.dumps(value)
    return _LENGTH.pack(len(data)) + data


class _Reporter:
    """The child's listener. Logs are capped here, so that a flood never crosses the pipe."""

    def __init__(self, pipe: BinaryIO, bots: list[str]) -> None:
        self._pipe = pipe
        self._logs = {bot: CappedLog(partial(self.send, "bot_printed", bot)) for bot in bots}

    def send(self, *event: object) -> None:
        # Without a parent the input is closed too, and that stops the shard.
        with contextlib.suppress(BrokenPipeError):
            self._pipe.write(_frame(event))
            self._pipe.flush()

    def game_ended(self, line: GameLine) -> None:
        self.send("game_ended", line)

    def bot_printed(self, bot: str, data: bytes) -> None:
        self._logs[bot].write(data)

    def waiting_for(self, bots: list[str]) -> None:
        self.send("waiting_for", bots)

    def close_logs(self) -> None:
        for log in self._logs.values():
            log.close()


async def _play_until_input_closes(shard: Shard, reporter: _Reporter) -> None:
    # Imported here, so that a parent which only relays, like a Dask worker, never loads gRPC.
    from referee.matches.runner import play_shard

    play = asyncio.create_task(play_shard(shard, reporter))
    loop = asyncio.get_running_loop()

    def stop() -> None:
        loop.remove_reader(sys.stdin)
        play.cancel()

    loop.add_reader(sys.stdin, stop)
    await play


def _main(read: Callable[[int], bytes]) -> None:
    # Keep the pipe to ourselves: a stray print would corrupt it.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        shard: Shard = pickle.loads(read(_LENGTH.unpack(read(_LENGTH.size))[0]))
    except (struct.error, pickle.UnpicklingError, EOFError):
        return
    relax_garbage_collector()
    reporter = _Reporter(pipe, list(shard.bots))
    ending: tuple[object, ...] = ("done",)
    try:
        asyncio.run(_play_until_input_closes(shard, reporter))
    except RefereeError as error:
        ending = ("failed", error)
    except asyncio.CancelledError:
        ending = ()
    reporter.close_logs()
    if ending:
        reporter.send(*ending)


if __name__ == "__main__":
    _main(sys.stdin.buffer.read)
