"""Building a bot on a worker, in a process of its own so that the build can be stopped."""

from __future__ import annotations

import asyncio
import os
import pickle
import sys
import threading
from functools import cache

from referee.bots.build import ensure_built
from referee.bots.spec import BotSpec
from referee.errors import RefereeError
from referee.sandbox import Limits, SandboxError


async def build_bot(bot: BotSpec) -> BotSpec:
    """The bot, ready to run. Its folder remembers the build, so only the first call pays."""
    if bot.build is None:
        return bot
    builder = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    assert builder.stdin and builder.stdout
    try:
        builder.stdin.write(pickle.dumps(bot))
        problem = (await builder.stdout.read()).decode(errors="replace")
        await builder.wait()
    finally:
        builder.stdin.close()
        await builder.wait()
    if builder.returncode:
        raise RefereeError(problem or f"the build of {bot.name} was cut short")
    return bot


async def build_sandboxed(bot: BotSpec, limits: Limits) -> BotSpec:
    """The bot, built in a sandbox beside its files. Only the first call pays."""
    from referee.sandbox import build_copy

    await asyncio.to_thread(_require_sandbox, limits)
    assert bot.root
    return await build_copy(bot, bot.root.with_suffix(".built"), limits, lambda _: None)


@cache
def _require_sandbox(limits: Limits) -> None:
    from referee.sandbox import probe

    for protection in probe(limits):
        if protection.essential and not protection.works:
            raise SandboxError(f"untrusted bots cannot play: {protection.detail}")


def _exit_when_input_closes() -> None:
    os.read(0, 1)
    os._exit(1)


def _main() -> None:
    bot = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_when_input_closes, daemon=True).start()
    try:
        ensure_built(bot, lambda message: print(message, file=sys.stderr))
    except RefereeError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    _main()
