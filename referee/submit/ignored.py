"""The files of a bot that git ignores. Secrets are kept that way, so an upload leaves them out."""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

from referee import git
from referee.bots.manifest import MANIFEST, read_include
from referee.bots.sources import covering, ignoring
from referee.files import is_file
from referee.text import read_text

_MAX_GITIGNORE_BYTES = 1024**2


def including(root: Path) -> Callable[[str], bool]:
    """Says whether the bot's `include` names a file."""
    manifest = root / MANIFEST
    return covering(manifest, read_include(manifest) if manifest.is_file() else ())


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
            ignored.update(git.ignored_among(repository, own))
        else:
            ignored.update(_by_gitignore_files(repository or root, own))
    return ignored


def _by_gitignore_files(top: Path, paths: list[Path]) -> Iterator[Path]:
    """Before `git init`, or without git, a `.gitignore` still says what is private."""

    @cache
    def patterns_in(folder: Path) -> Callable[[str, bool], bool | None]:
        file = folder / ".gitignore"
        text = read_text(file, _MAX_GITIGNORE_BYTES) if file.is_file() else ""
        return ignoring(file, text.splitlines())

    @cache
    def is_ignored(path: Path, is_folder: bool) -> bool:
        folders = [folder for folder in path.parents if folder.is_relative_to(top)]
        if folders and is_ignored(path.parent, True):
            return True
        for folder in folders:  # The nearest that speaks of it decides.
            name = path.relative_to(folder).as_posix()
            if (verdict := patterns_in(folder)(name, is_folder)) is not None:
                return verdict
        return False

    return (path for path in paths if is_ignored(path, False))
