"""Running a bot's `build` command."""

from __future__ import annotations

import asyncio
import os
import shlex
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from referee.bots.cache import is_output, mark_as_output
from referee.bots.copies.observer import signature
from referee.bots.data import named_files, with_data
from referee.bots.environment.paths import activated
from referee.bots.manifest import MANIFEST, read_manifest
from referee.bots.sources import digest_file, folder_sources, source_hash, walk
from referee.bots.spec import BotSpec, changed_at_start, local_argv
from referee.bots.stamp import STATE_FOLDER, Stamp, read_stamp, write_stamp
from referee.errors import RefereeError
from referee.files import is_file
from referee.processes.builds import run_build, take_lock
from referee.text import printable, quoted, some_of

_MOST_BUILDS = 3


async def build_bot(spec: BotSpec, say: Callable[[str], None], held: ExitStack) -> BotSpec:
    """The bot as it was built. No other build of it begins for as long as `held` is open."""
    folder = spec.cwd
    if spec.build is None or folder is None:
        return spec
    try:
        (folder / STATE_FOLDER).mkdir(exist_ok=True)
        (folder / STATE_FOLDER / ".gitignore").write_text("*\n", encoding="utf-8")
        waiting = partial(say, f"Waiting for another build of {spec.name}")
        held.enter_context(await take_lock(folder / STATE_FOLDER / "build.lock", waiting))
        argv = local_argv(spec.build, spec.environment)
        say(f"Building {spec.name}: {printable(shlex.join(argv))}")
        # Nobody knows which version a build saw of a file that changed meanwhile, so it runs
        # again. A file that changes every time is taken to be the build's own doing.
        always = {*spec.files, *spec.data}
        for builds_left in reversed(range(_MOST_BUILDS)):
            before = await asyncio.to_thread(_hashed_again, spec, folder)
            await _build_and_stamp(before, folder, argv, set() if builds_left else always)
            spec = await asyncio.to_thread(_hashed_again, spec, folder)
            old, new = before.digests | before.data, spec.digests | spec.data
            changed = sorted(x for x in old if old[x] != new.get(x) and not is_output(folder / x))
            if not changed:
                return spec
            say(f"{some_of(changed)} changed while {spec.name} was being built")
            always.intersection_update(changed)
        raise changed_at_start(spec, changed[0])
    except OSError as error:
        raise RefereeError(
            f"cannot build {spec.name} in {quoted(str(folder))}: {error.strerror}"
        ) from None


def _hashed_again(spec: BotSpec, folder: Path) -> BotSpec:
    if not spec.digests:  # A cluster's worker has a copy that nobody edits.
        return spec
    digests = folder_sources(folder, read_manifest(folder / MANIFEST).ignore)
    spec = replace(spec, files=tuple(digests), hash=source_hash(digests), digests=digests)
    return with_data(spec)


async def _build_and_stamp(
    spec: BotSpec, folder: Path, argv: list[str], generated: set[str]
) -> None:
    """Run the build, and note what it did to the folder however it ends."""
    last = read_stamp(folder)
    not_made = await asyncio.to_thread(lambda: set(walk(folder))) - set(last.made)
    generated = generated | {
        name for name, (was, _) in last.rewritten.items() if spec.digests.get(name) == was
    }
    named = await asyncio.to_thread(_signatures_outside, spec, folder)
    try:
        env = activated(spec.environment, os.environ)
        await run_build(f"the build of {spec.name}", argv, folder, env=env)
    finally:
        made = await asyncio.to_thread(lambda: sorted(set(walk(folder)) - not_made))
        for name, now in (await asyncio.to_thread(_signatures_outside, spec, folder)).items():
            if now != named.get(name) and (name in generated or name not in spec.data):
                mark_as_output(folder / name)
        rewritten = {
            name: [was, digest_file(folder / name)]
            for name, was in spec.digests.items()
            if (name in generated or _is_generated(name, spec)) and is_file(folder / name)
        }
        write_stamp(folder, Stamp(made, {k: v for k, v in rewritten.items() if v[0] != v[1]}))


def _signatures_outside(spec: BotSpec, folder: Path) -> dict[str, str]:
    files = (file for file in named_files(spec) if not file.is_relative_to(folder))
    return {spec.name_of(file): signature(str(file)) for file in files}


def _is_generated(name: str, spec: BotSpec) -> bool:
    """Whether a source that changed during a build is the build's doing, not its author's."""
    path = Path(name)
    is_lock_file = path.suffix in (".lock", ".sum") or "-lock." in path.name
    return is_lock_file or any(Path(word) == path for word in spec.command[:1])
