"""Playing a shard in a referee process of its own, which reports back as it goes.

The parent writes the pickled shard to the child's input, and further games when it asks for them.
Closing that input stops the child, so it also ends, with its bots, when the parent is killed.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import pickle
import struct
import sys
import threading
from collections.abc import Iterable
from functools import partial
from typing import BinaryIO

from referee.errors import RefereeError
from referee.matches.shard import MoreGames, Shard
from referee.processes.logs import CappedLog
from referee.processes.machine import relax_garbage_collector
from referee.processes.system import APART, new_event_loop
from referee.seats.listener import Event, Listener, Relay

_LENGTH = struct.Struct("<I")
_STOP_SECONDS = 1.0


class ShardLostError(RefereeError):
    """The process died before its shard was done. No bot is to blame."""


async def play_in_child(shard: Shard, listener: Listener, more: MoreGames | None = None) -> None:
    """Like `play_shard`. When cancelled, it still delivers the games that had ended."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "referee.matches.child"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        **APART,
    )
    assert child.stdin and child.stdout
    relay = asyncio.create_task(_relay(child.stdout, child.stdin, listener, more))
    try:
        child.stdin.write(pickle.dumps(shard))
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


async def _relay(
    pipe: asyncio.StreamReader,
    answers: asyncio.StreamWriter,
    listener: Listener,
    more: MoreGames | None,
) -> bool:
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
        if event != "more":
            getattr(listener, event)(*arguments)
        elif not answers.is_closing():
            answers.write(pickle.dumps(await more() if more else None))


class _ToParent(Relay):
    """The child's end. Logs are capped here, so that a flood never crosses it."""

    def __init__(self, pipe: BinaryIO, bots: Iterable[str]) -> None:
        super().__init__(self.send)
        self._pipe = pipe
        self.logs = {bot: CappedLog(partial(Relay.bot_printed, self, bot)) for bot in bots}

    def send(self, event: Event) -> None:
        data = pickle.dumps(event)
        # Without a parent the input is closed too, and that stops the shard.
        with contextlib.suppress(OSError):
            self._pipe.write(_LENGTH.pack(len(data)) + data)
            self._pipe.flush()

    def bot_printed(self, bot: str, data: bytes) -> None:
        self.logs[bot].write(data)


async def _play_until_input_closes(shard: Shard, parent: _ToParent, orders: BinaryIO) -> None:
    # Imported here, so that a parent which only relays, like a Dask worker, never loads gRPC.
    from referee.matches.runner import play_shard

    loop = asyncio.get_running_loop()
    portions: asyncio.Queue[list[int] | None] = asyncio.Queue()

    async def more() -> list[int] | None:
        parent.send(("more",))
        return await portions.get()

    def listen() -> None:
        with contextlib.suppress(RuntimeError):  # The loop may have closed by now.
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    loop.call_soon_threadsafe(portions.put_nowait, pickle.load(orders))
            loop.call_soon_threadsafe(play.cancel)

    play = asyncio.create_task(play_shard(shard, parent, more=more))
    threading.Thread(target=listen, daemon=True).start()
    await play


def _main() -> None:
    # Keep the pipe to ourselves: a stray print would corrupt it.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # On Windows, loading a library hangs while a thread waits on the standard input.
    orders = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        shard: Shard = pickle.load(orders)
    except (EOFError, pickle.UnpicklingError):
        return
    relax_garbage_collector()
    parent = _ToParent(pipe, shard.bots)
    ending: Event = ("done",)
    try:
        with asyncio.Runner(loop_factory=new_event_loop) as runner:
            runner.run(_play_until_input_closes(shard, parent, orders))
    except RefereeError as error:
        ending = ("failed", error)
    except asyncio.CancelledError:
        ending = ()
    for log in parent.logs.values():
        log.close()
    if ending:
        parent.send(ending)


if __name__ == "__main__":
    _main()
