"""The files of a bot that git ignores. Secrets are kept that way, so an upload leaves them out."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from referee.bots.manifest import MANIFEST, read_include
from referee.errors import InputError
from referee.files import is_file
from referee.text import quoted, read_text, shorten

_MAX_GITIGNORE_BYTES = 1024**2
# Inside a git hook, these point at the repository that runs it.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def including(root: Path) -> Callable[[str], bool]:
    """Says whether the bot's `include` names a file."""
    manifest = root / MANIFEST
    return _patterns(read_include(manifest) if manifest.is_file() else (), manifest).match_file


def ignored_by_git(root: Path, names: Collection[str]) -> set[str]:
    root = root.resolve()
    places = {name: set(_places(root, name)) for name in names}
    ignored = _ignored(set().union(*places.values()), root)
    return {name for name, own in places.items() if own & ignored}


def _places(root: Path, name: str) -> Iterator[Path]:
    """The file itself, and each link and inner repository on the way, as git would see them."""
    here = root
    for part in name.split("/"):
        here /= part
        if here.is_symlink():
            yield here
            here = here.resolve()
        elif _is_repository(here):
            yield here
    yield here


def _is_repository(folder: Path) -> bool:
    return is_file(folder / ".git") or is_file(folder / ".git" / "HEAD")


def _ignored(paths: Collection[Path], root: Path) -> set[Path]:
    @cache
    def repository_of(folder: Path) -> Path | None:
        return next((x for x in (folder, *folder.parents) if _is_repository(x)), None)

    by_repository: defaultdict[Path | None, list[Path]] = defaultdict(list)
    for path in paths:
        by_repository[repository_of(path.parent)].append(path)
    ignored: set[Path] = set()
    for repository, own in by_repository.items():
        if repository and shutil.which("git"):
            ignored.update(_ask_git(repository, own))
        else:
            ignored.update(_by_gitignore_files(repository or root, own))
    return ignored


def _ask_git(repository: Path, paths: list[Path]) -> Iterator[Path]:
    """Only git knows what is committed, and what its user ignores everywhere."""
    done = subprocess.run(
        ["git", "-c", "core.fsmonitor=false", "check-ignore", "--stdin", "-z"],
        input=b"".join(os.fsencode(f"./{x.relative_to(repository).as_posix()}\0") for x in paths),
        cwd=repository,
        env={key: value for key, value in os.environ.items() if key not in _INHERITED},
        capture_output=True,
    )
    if done.returncode not in (0, 1):  # 1 means that none is ignored.
        raise InputError(
            f"git cannot say which files it ignores in {quoted(str(repository))}, so nothing was "
            f"sent: {shorten(done.stderr.decode(errors='replace').strip(), 1000)}"
        )
    return (repository / os.fsdecode(name) for name in done.stdout.split(b"\0") if name)


def _by_gitignore_files(top: Path, paths: list[Path]) -> Iterator[Path]:
    """Before `git init`, or without git, a `.gitignore` still says what is private."""

    @cache
    def patterns_in(folder: Path) -> GitIgnoreSpec:
        file = folder / ".gitignore"
        text = read_text(file, _MAX_GITIGNORE_BYTES) if file.is_file() else ""
        return _patterns(text.split("\n"), file)

    @cache
    def is_ignored(path: Path, ending: str) -> bool:
        folders = [folder for folder in path.parents if folder.is_relative_to(top)]
        if folders and is_ignored(path.parent, "/"):
            return True
        for folder in folders:  # The nearest that speaks of it decides.
            name = path.relative_to(folder).as_posix() + ending
            if (verdict := patterns_in(folder).check_file(name).include) is not None:
                return verdict
        return False

    return (path for path in paths if is_ignored(path, ""))


def _patterns(lines: Collection[str], file: Path) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise InputError(f"{quoted(str(file))} has a bad pattern: {quoted(str(error))}") from None
