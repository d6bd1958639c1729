"""Copies a bot's files into a build, and what the build leaves, which is untrusted, out of it."""

from __future__ import annotations

import asyncio
import errno
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from referee.bots.spec import BotSpec
from referee.errors import BuildError
from referee.processes.loop import in_thread
from referee.sandbox.limits import MB
from referee.sandbox.usage import Allowance
from referee.text import quoted

_DEEPEST = 64
_LONGEST_PATH_BYTES = 2048


async def copy_sources(spec: BotSpec, folder: Path, owner: int | None = None) -> None:
    for name in spec.files:
        assert spec.root
        for parent in reversed(Path(name).parents[:-1]):
            if not (folder / parent).is_dir():
                make_folder(folder / parent)
                _set_owner(folder / parent, owner)
        await _copy_file(spec.root / name, folder / name)
        _set_owner(folder / name, owner)


async def copy_results(
    name: str, source: Path, target: Path, allowed: Allowance, say: Callable[[str], None]
) -> None:
    """Keep folders, plain files and links that stay inside. Nothing may be writing `source`."""
    size = 0
    links = []
    waiting = [Path()]
    while waiting:
        folder = waiting.pop()
        (source / folder).chmod(0o700)
        for path in (folder / entry.name for entry in (source / folder).iterdir()):
            if len(path.parts) > _DEEPEST or len(bytes(path)) > _LONGEST_PATH_BYTES:
                raise BuildError(f"the build of {name} left too long a path: {quoted(str(path))}")
            found = (source / path).lstat()
            # By length, since a sparse or hard-linked file grows when it is copied.
            size += found.st_size
            if size > allowed.disk_mb * MB:
                raise BuildError(f"the build of {name} left more than {allowed.disk_mb:,} MB")
            if stat.S_ISDIR(found.st_mode):
                make_folder(target / path)
                waiting.append(path)
            elif stat.S_ISREG(found.st_mode):
                (source / path).chmod(found.st_mode & 0o100 | 0o600)
                await _copy_file(source / path, target / path)
            elif stat.S_ISLNK(found.st_mode):
                links.append(path)
            else:
                say(f"Left out {quoted(str(path))}: it is not a file, a folder or a link")
            await asyncio.sleep(0)
    for path in links:
        destination = (source / path).readlink()
        if _stays_inside(source, path):
            (target / path).symlink_to(destination)
        else:
            say(f"Left out {quoted(str(path))}: a link must be relative and stay in the folder")
        await asyncio.sleep(0)


def _stays_inside(root: Path, link: Path) -> bool:
    """Follows the link step by step as the kernel would, without ever looking outside `root`."""
    place, steps, followed = link.parent, [link.name], 0
    while steps:
        step = steps.pop()
        if step == "..":
            if not place.parts:
                return False
            place = place.parent
            continue
        try:
            destination = (root / place / step).readlink()
        except OSError as error:
            if error.errno != errno.EINVAL:  # Which means that it is there, and is no link.
                return False
            place /= step
            continue
        followed += 1
        if destination.is_absolute() or followed > 8 or len(destination.parts) > _DEEPEST:
            return False
        steps += reversed(destination.parts)
    return True


async def _copy_file(source: Path, target: Path) -> None:
    """Copy a file, with whether it is a program and, for the JVM, its time."""
    found = source.stat()
    if found.st_size > MB:
        await in_thread(lambda: shutil.copyfile(source, target))
    else:
        shutil.copyfile(source, target)
        await asyncio.sleep(0)
    target.chmod(0o755 if found.st_mode & 0o100 else 0o644)
    os.utime(target, ns=(found.st_mtime_ns, found.st_mtime_ns))


def make_folder(folder: Path) -> None:
    folder.mkdir()
    folder.chmod(0o755)


def _set_owner(path: Path, owner: int | None) -> None:
    if owner:
        os.chown(path, owner, owner)
