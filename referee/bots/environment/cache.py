"""The environments of this user's bots, each made once and never changed."""

from __future__ import annotations

import asyncio
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from referee.bots.cache import cache_folder
from referee.bots.environment.base import environment_key
from referee.bots.environment.installer import READY, SOURCES, install
from referee.bots.environment.requirements import ARCHIVES, WHEELS, Requirements
from referee.bots.sources import digest_file
from referee.bots.spec import BotSpec
from referee.errors import BuildError, InputError, RefereeError
from referee.processes.builds import take_lock
from referee.text import quoted

KEPT_DAYS = 30
# The files of a local package that may change which other packages it needs.
_PACKAGING = ("setup.py", ".toml", ".cfg", ".txt", *ARCHIVES)


async def with_environment(
    spec: BotSpec, say: Callable[[str], None], *, rebuild: bool = False
) -> BotSpec:
    """The bot with the environment for its requirements, if it has any."""
    if spec.requirements is None:
        return spec
    cache = cache_folder("environments")
    try:
        needs, family, key = await asyncio.to_thread(_needs_and_keys, spec)
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = cache / f"{family}.lock"
        with await take_lock(lock, lambda: say(f"Waiting for the packages of {spec.name}")):
            similar = [] if rebuild else sorted(x.parent for x in cache.glob(f"{family}-*/{READY}"))
            made = next((each for each in reversed(similar) if each.name.endswith(key)), None)
            if made is None:
                made = cache / f"{family}-{time.time_ns():x}-{key}"
                try:
                    copy = made / SOURCES
                    file = await asyncio.to_thread(needs.copy_to, copy) if needs else None
                    if (await asyncio.to_thread(_needs_and_keys, spec))[2] != key:
                        raise BuildError(f"a package of {spec.name} is being edited; run again")
                    say(f"Installing the packages of {spec.name}, from {quoted(spec.requirements)}")
                    await install(spec, made, file, max(similar, default=None))
                except BaseException:
                    shutil.rmtree(made, ignore_errors=True)
                    raise
            os.utime(made)
        await asyncio.to_thread(_remove_unused, cache)
    except InputError as error:
        raise BuildError(f"the requirements of {spec.name}: {error}") from None
    except OSError as error:
        raise RefereeError(
            f"cannot keep the packages of {spec.name}: {quoted(str(error.filename or cache))}: "
            f"{error.strerror}; make room there, or set XDG_CACHE_HOME to another folder"
        ) from None
    return replace(spec, environment=made)


def _needs_and_keys(spec: BotSpec) -> tuple[Requirements | None, str, str]:
    """The requirements, a key for which packages they come to, and one for the local ones' code."""
    assert spec.root and spec.requirements
    if any(name.startswith(f"{WHEELS}/") for name in spec.files):
        return None, environment_key(spec.hash), "upload"
    needs = Requirements(spec.root, spec.requirements)
    files = [
        (file.name if file == path else str(file.relative_to(path)), digest_file(file))
        for path, files in needs.packages.items()
        for file in files
    ]
    lines = os.path.expandvars(str([*needs.lines.values()]))
    packaging = [each for each in files if each[0].endswith(_PACKAGING)]
    return needs, environment_key(lines, packaging, spec.build_id), environment_key(files)


def _remove_unused(cache: Path) -> None:
    for environment in cache.glob("*-*"):
        with suppress(OSError):
            if environment.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
                (environment / READY).unlink(missing_ok=True)
                shutil.rmtree(environment)
