"""A tree like this machine's own, with copies of the bots' files and links to all around them."""

from __future__ import annotations

import filecmp
import itertools
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from referee.bots.cache import cache_folder, mark_as_output
from referee.bots.copies.observer import JOURNAL, WRITTEN, signature
from referee.files import is_file, real, written_whole
from referee.text import some_of

Say = Callable[[str], None]

# Written before any bot starts: the signature of each real file that the tree stands for.
_SIGNATURES = "signatures.json"
_BYTECODE = "__pycache__"


class Mirror:
    """`copy` the files, and then `seal` it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.tree = folder, folder / "tree"
        self.copied: dict[str, str] = {}
        """The signature of each copied file, by its real path."""
        self.folders: set[Path] = set()
        """The real folders that are folders here too, and not links."""

    def place(self, path: Path) -> Path:
        return self.tree.joinpath(path.drive.strip(":\\"), *path.parts[1:])

    def origin(self, place: Path) -> Path:
        first, *rest = place.relative_to(self.tree).parts
        return Path(f"{first}:\\" if sys.platform == "win32" else f"/{first}", *rest)

    def add_folder(self, path: Path) -> None:
        for folder in itertools.takewhile(lambda x: x not in self.folders, (path, *path.parents)):
            if real(folder) != folder:
                self.add_folder(real(folder))
            else:
                self.place(folder).mkdir(parents=True, exist_ok=True)
                self.folders.add(folder)

    def copy(self, path: Path) -> None:
        """A file that is reached through a link is copied where it really lies."""
        if str(file := real(path)) not in self.copied:
            self.add_folder(file.parent)
            # Not copy2, which calls a function of Windows that Wine lacks.
            shutil.copystat(file, shutil.copyfile(file, self.place(file)))
            self.copied[str(file)] = signature(str(self.place(file)))
        self.add_folder(path.parent)

    def seal(self) -> None:
        signatures = self.copied | dict.fromkeys(map(str, self.folders), "")
        for entry in (entry for folder in self.folders for entry in folder.glob("*")):
            # Bytecode is matched to its source by the second, which could mix two versions.
            if str(entry) not in signatures and entry.name != _BYTECODE:
                signatures[str(entry)] = signature(str(entry))
                with suppress(OSError):
                    target = real(entry) if entry.is_symlink() else entry
                    is_here = str(target) in self.copied or target in self.folders
                    _link(self.place(target) if is_here else entry, self.place(entry))
        with written_whole(self.folder / _SIGNATURES) as file:
            file.write(json.dumps(signatures).encode())

    def journal(self, start: int = 0) -> tuple[list[list[str]], int]:
        """The observer's entries from this byte on, and where they end."""
        with (self.folder / JOURNAL).open("rb") as file:
            file.seek(start)
            *entries, _ = file.read().split(b"\0")
        end = start + sum(len(entry) + 1 for entry in entries)
        return [os.fsdecode(entry).split(" ", 3) for entry in entries], end

    def clear(self, say: Say) -> None:
        """Hand back what the bots wrote, and remove the rest. On a full disk, all of it stays."""
        try:
            if is_file(signatures := self.folder / _SIGNATURES):
                for _, use, _, path in self.journal()[0]:
                    if use == WRITTEN and is_file(path) and not path.startswith(str(self.tree)):
                        mark_as_output(Path(path))
                self._hand_back(json.loads(signatures.read_bytes()), say)
                signatures.unlink()
            shutil.rmtree(self.folder, ignore_errors=True)
        except OSError as error:
            say(f"What a bot wrote stays in {self.tree} until the next run: {error.strerror}")

    def _hand_back(self, signatures: dict[str, str], say: Say) -> None:
        aside: list[Path] = []
        for file in _files_in(self.tree):
            origin = self.origin(file)
            was = signatures.get(str(origin), "")
            if signature(str(file)) == was:
                continue
            home = next(folder for folder in origin.parents if str(folder) in signatures)
            is_as_left = signature(str(origin)) == was and os.access(home, os.W_OK)
            if is_file(origin) and filecmp.cmp(file, origin, shallow=False):
                continue
            if not is_as_left or origin.is_relative_to(cache_folder("revisions")):
                aside.append(file)
                continue
            origin.parent.mkdir(parents=True, exist_ok=True)
            with file.open("rb") as source, written_whole(origin) as target:
                shutil.copyfileobj(source, target)
            shutil.copymode(file, origin)
            mark_as_output(origin)
        if aside:
            cache_folder("written").mkdir(exist_ok=True)
            kept = Path(tempfile.mkdtemp(prefix="", dir=cache_folder("written")))
            top = os.path.commonpath([file.parent for file in aside])
            for file in aside:
                os.renames(file, kept / file.relative_to(top))
            names = some_of([file.name for file in aside])
            say(f"A bot wrote {names}. So that no other version is lost, that is kept in {kept}")


@contextmanager
def new_mirror(say: Say) -> Iterator[Mirror]:
    """Each run takes the first free place, so that a bot's own caches see the same paths."""
    cache_folder("copies").mkdir(mode=0o700, parents=True, exist_ok=True)
    for number in itertools.count():
        with _claim_place(cache_folder("copies") / str(number), say) as mirror:
            if mirror:
                try:
                    mirror.tree.mkdir(parents=True)
                    (mirror.folder / JOURNAL).touch()
                    yield mirror
                finally:
                    mirror.clear(say)
                return


def clear_abandoned(say: Say) -> None:
    """Finish for the runs that were killed."""
    for folder in filter(Path.is_dir, cache_folder("copies").glob("*")):
        with suppress(OSError), _claim_place(folder, say):
            pass


def with_real_paths(text: str) -> str:
    """What a bot printed, naming its author's files and not their copies."""
    if "copies" not in text:
        return text
    place = re.escape(str(cache_folder("copies"))) + r"[/\\]\d+[/\\]tree(?:\\(\w)\b)?"
    return re.sub(place, lambda found: f"{found[1]}:" if found[1] else "", text)


@contextmanager
def _claim_place(folder: Path, say: Say) -> Iterator[Mirror | None]:
    """The empty place, unless a run is using it."""
    from filelock import lock_descriptor

    with folder.with_suffix(".lock").open("ab") as lock:
        if is_free := lock_descriptor(lock.fileno(), blocking=False):
            Mirror(folder).clear(say)
        yield Mirror(folder) if is_free and not folder.exists() else None


def _files_in(folder: Path) -> Iterator[Path]:
    for entry in list(os.scandir(folder)):
        path = Path(entry.path)
        if entry.is_file(follow_symlinks=False):
            yield path
        elif entry.is_dir(follow_symlinks=False) and entry.name != _BYTECODE:
            # A junction looks like a folder.
            yield from _files_in(path) if path.resolve() == path else ()


def _link(target: Path, link: Path) -> None:
    if sys.platform != "win32":
        link.symlink_to(target)
    elif target.is_dir():  # Few users may make symbolic links there.
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    else:
        link.hardlink_to(target)
