"""Packing a bot, with what its build needs offline, into a zip. Its own folder is only read."""

from __future__ import annotations

import asyncio
import json
import os
import shlex
import shutil
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import tomlkit

from referee.bots.environment.requirements import WHEELS
from referee.bots.manifest import MANIFEST, read_manifest, script_manifest
from referee.bots.naming import resolve_bots
from referee.bots.spec import PYTHON, BotSpec, local_argv
from referee.bots.warnings import warnings_about
from referee.errors import InputError, RefereeError
from referee.files import is_file
from referee.processes.builds import run_build
from referee.submit import privacy
from referee.submit.client import UploadLimits
from referee.submit.commands import check_commands
from referee.submit.ignored import ignored_by_git, including
from referee.submit.wheels import bundle_wheels
from referee.text import printable, quoted, read_toml, some_of, toml_text

MB = 1024**2
# A local build makes these, so they are no sources. They pin the packages that the author tried.
_LOCK_FILES = ("Cargo.lock", "go.sum", "go.work.sum")


def resolve_entry(text: str) -> BotSpec:
    """The bot, if it is one that can run on another machine."""
    (spec,) = resolve_bots([text])
    if spec.cwd is None and _script_of(spec) is None:
        raise InputError(
            f"{quoted(text)} cannot be submitted; give a .py file or a folder with a {MANIFEST}"
        )
    if spec.cwd:
        check_commands(spec)
    # On a ladder, a revision is one more version of the same bot.
    return replace(spec, name=spec.committed_name) if spec.revision else spec


def make_bundle(
    spec: BotSpec, work: Path, limits: UploadLimits, token: str, say: Callable[[str], None]
) -> Path:
    """The zip, made in the scratch folder `work`."""
    assert spec.root
    for warning in warnings_about([spec]):
        say(f"warning: {warning}")
    # npm writes the folder's name into a lock file, and a changed lock file means a new install.
    copy, archive = work / "copy" / spec.root.name, work / "bot.zip"
    try:
        _copy_sources(spec, _files_to_send(spec, say), copy)
        privacy.clean_before_bundling(copy)
        if spec.requirements:
            say(f"Fetching the wheels of {spec.name} for Python {limits.python.version}")
            bundle_wheels(spec, copy, work, limits.python)
        if command := read_manifest(copy / MANIFEST).bundle:
            argv = local_argv(command)
            say(f"Bundling {spec.name}: {printable(shlex.join(argv))}")
            env = {
                key: value
                for key, value in os.environ.items()
                if not token or value.strip() != token
            }
            env |= {**privacy.BUNDLE_ENVIRONMENT, "PWD": str(copy)}
            asyncio.run(run_build("the bundle command", argv, copy, key="bundle", env=env))
        privacy.clean_after_bundling(copy)
        names = [name for name in _files_in(copy) if not privacy.is_download_note(name)]
        private = {name for name in names if privacy.is_private(name)}
        if own := sorted(name for name in private if not privacy.is_package_file(name)):
            say(f"Left out, in case of credentials: {', '.join(own)}")
        # Cargo checks that no file of a vendored package is missing, and those are published.
        names = [name for name in names if name not in private or name.startswith("vendor/")]
        sizes = {name: (copy / name).stat().st_size for name in names}
        _check_limit(len(sizes), limits.max_files, "files", dict.fromkeys(sizes, 1))
        _check_limit(sum(sizes.values()) / MB, limits.max_unpacked_mb, "MB unpacked", sizes)
        _write_zip(copy, names, archive, token)
        _check_limit(archive.stat().st_size / MB, limits.max_mb, "MB zipped", sizes)
    except OSError as error:
        raise RefereeError(f"cannot bundle {spec.name}: {error}") from None
    return archive


def _script_of(spec: BotSpec) -> Path | None:
    if len(spec.command) != 2 or spec.command[0] != PYTHON or not is_file(spec.command[1]):
        return None
    return Path(spec.command[1]).resolve()


def _files_to_send(spec: BotSpec, say: Callable[[str], None]) -> set[str]:
    assert spec.root
    script = None if spec.cwd else _script_of(spec)
    # These were named, or say how to build the bot.
    needed = (script.name,) if script else (MANIFEST, *_LOCK_FILES)
    is_included = including(spec.root)
    others = [name for name in spec.files if name not in needed and not is_included(name)]
    ignored = set() if spec.revision else ignored_by_git(spec.root, others)
    keys = {name for name in others if name not in ignored and privacy.holds_key(spec.root, name)}
    # A build's words may name what it makes.
    words = (spec.requirements or "", *(() if spec.build else spec.command))
    named = {Path(word).as_posix() for word in words}
    manifest = f"a {MANIFEST} beside {printable(script.name)}" if script else MANIFEST
    for why, names in (("ignored by git", ignored), ("holding a key or a token", keys)):
        if missed := sorted(names & named):
            raise InputError(
                f"the bot needs {quoted(missed[0])}, which would be left out as {why}, so nothing "
                f"was sent; add include = {printable(json.dumps(missed))} to {manifest}"
            )
        if names:
            # Those at the top first, so that a folder of data hides none of them.
            shown = some_of(sorted(names, key=lambda name: (name.count("/"), name)), 50)
            say(f'Left out as {why}: {shown}. To send one, add include = ["FILE"] to {manifest}.')
    return set(spec.files) - ignored - keys


def _copy_sources(spec: BotSpec, files: set[str], copy: Path) -> None:
    assert spec.root
    locks = [name for name in _LOCK_FILES if spec.cwd and is_file(spec.root / name)]
    for name in {*files, *locks}:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(spec.root / name, copy / name)
        (copy / name).chmod(0o755 if (spec.root / name).stat().st_mode & 0o100 else 0o644)
    if spec.cwd is None and (script := _script_of(spec)):
        (copy / MANIFEST).write_text(script_manifest(script.name), "utf-8", errors="replace")
    elif "include" in read_toml(copy / MANIFEST):  # A ladder of 0.2.0 refuses the key.
        document = tomlkit.parse(toml_text(copy / MANIFEST))
        document.remove(next(key for key in document if key.lower() == "include"))
        (copy / MANIFEST).write_bytes(tomlkit.dumps(document).encode())


def _files_in(folder: Path) -> Iterator[str]:
    """A link to a file in the folder stands for that file, since a ladder takes no links."""
    home = folder.resolve()
    for parent, folders, files in os.walk(home):
        folders[:] = sorted(set(folders) - {".git", "__pycache__"})
        for path in (Path(parent, name) for name in (*sorted(files), *folders)):
            name = path.relative_to(home).as_posix()
            if path.is_symlink() and not (is_file(path) and path.resolve().is_relative_to(home)):
                raise InputError(
                    f"the bundle command made the link {quoted(name)}, which a ladder does not "
                    "take; have it copy the files instead"
                )
            if path.is_file():
                yield name


def _write_zip(folder: Path, names: list[str], target: Path, token: str) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for name in names:
            if name.encode(errors="replace").decode() != name:
                raise InputError(f"the file name {quoted(name)} is not UTF-8; rename the file")
            content = (folder / name).read_bytes()
            privacy.check_content(name, content, token)
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (folder / name).stat().st_mode << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def _check_limit(amount: float, limit: int, unit: str, weights: dict[str, int]) -> None:
    if amount > limit:
        shares: Counter[str] = Counter()
        for name, weight in weights.items():
            shares[name.partition("/")[0]] += weight
        largest = shares.most_common(1)[0][0]
        fix = f"list what it does not need under ignore in {MANIFEST}"
        if largest == WHEELS:
            fix = "require fewer or smaller packages, or ask the host to raise the limit"
        raise InputError(
            f"the bot is over this ladder's limit of {limit:,} {unit}, and its largest part is "
            f"{quoted(largest)}; {fix}"
        )
