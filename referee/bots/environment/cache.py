"""The environments of this user's bots, each made once."""

from __future__ import annotations

import asyncio
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from referee.bots import checkouts
from referee.bots.build import run_build, take_lock
from referee.bots.environment.base import create_base, environment_key, lend_sdk
from referee.bots.environment.installer import (
    find_uv,
    floors_arguments,
    index_access,
    offline_arguments,
)
from referee.bots.environment.paths import python_in
from referee.bots.environment.requirements import WHEELS, local_files, with_included
from referee.bots.sources import digest_file
from referee.bots.spec import BotSpec, quoted
from referee.errors import BuildError, InputError, RefereeError

KEPT_DAYS = 30

# Written last, so an environment without it was cut short.
_READY = "ready"


async def with_environment(
    spec: BotSpec, say: Callable[[str], None], *, rebuild: bool = False
) -> BotSpec:
    """The bot with the environment for its requirements, if it has any."""
    if spec.requirements is None:
        return spec
    cache = checkouts.cache_folder().with_name("environments")
    try:
        lines, key = await asyncio.to_thread(_read, spec)
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (cache / f"{key}.lock").open("ab") as lock:
            await take_lock(lock, lambda: say(f"Waiting for the packages of {spec.name}"))
            made = max((ready.parent for ready in cache.glob(f"{key}-*/{_READY}")), default=None)
            if rebuild or made is None:
                say(f"Installing the packages of {spec.name}, from {quoted(spec.requirements)}")
                await asyncio.to_thread(_remove_unused, cache)
                # A new folder, since another run may be playing in the last one.
                made = cache / f"{key}-{time.time_ns():x}"
                await _make(spec, made, lines, rebuild or bool(spec.build_id))
            os.utime(made)
    except OSError as error:
        raise RefereeError(
            f"cannot keep the packages of {spec.name}: {quoted(str(error.filename or cache))}: "
            f"{error.strerror}; make room there, or set XDG_CACHE_HOME to another folder"
        ) from None
    return replace(spec, environment=made)


def _is_bundled(spec: BotSpec) -> bool:
    return any(name.startswith(f"{WHEELS}/") for name in spec.files)


def _read(spec: BotSpec) -> tuple[list[str], str]:
    """The requirements' lines, and a key for all that decides what they install."""
    assert spec.root and spec.requirements
    if _is_bundled(spec):
        return [], environment_key(spec.hash)
    try:
        lines = [x for each in with_included(spec.root / spec.requirements).values() for x in each]
        files = local_files(spec.root, spec.requirements)
    except InputError as error:
        raise BuildError(f"the requirements of {spec.name}: {error}") from None
    digests = [(str(file), digest_file(file)) for file in files]
    return lines, environment_key(lines, digests, spec.build_id)


async def _make(spec: BotSpec, environment: Path, lines: list[str], refresh: bool) -> None:
    assert spec.root and spec.requirements
    try:
        create_base(environment)
        if _is_bundled(spec):
            arguments = [*offline_arguments(spec.requirements), "--no-cache"]
            variables = {k: v for k, v in os.environ.items() if not k.startswith("UV_")}
        else:
            arguments, variables = await asyncio.to_thread(index_access, lines)
            arguments += ["--requirements", spec.requirements, *["--refresh"] * refresh]
        install = [find_uv(), "pip", "install", "--python", str(python_in(environment))]
        # Compiled now, and not by each of a match's processes on its start-up time.
        argv = [*install, "--compile-bytecode", *floors_arguments(environment), *arguments]
        what = f"installing the packages of {spec.name}"
        await run_build(what, argv, spec.root, key="requirements", env=variables)
        lend_sdk(environment)
        (environment / _READY).touch()
    except BaseException:
        shutil.rmtree(environment, ignore_errors=True)
        raise


def _remove_unused(cache: Path) -> None:
    for environment in cache.glob("*-*"):
        with suppress(OSError):
            if environment.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
                (environment / _READY).unlink(missing_ok=True)
                shutil.rmtree(environment)
