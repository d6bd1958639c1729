"""A bot's requirements file, and the files on this machine that it names."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from pathlib import Path
from urllib.request import url2pathname

from referee.bots.sources import exists, is_file, is_folder, walk
from referee.text import read_text

MAX_REQUIREMENTS_BYTES = 1024**2
# Where an upload keeps the wheels that `referee submit` fetched.
WHEELS = ".wheels"

_COMMENT = re.compile(r"(^|\s)#.*")
_LINE = re.compile(
    r"(?P<head>(?:(?P<include>-[rc]|--requirement|--constraint)|(?P<links>-f|--find-links)"
    r"|-e|--editable)[\s=]*|\w[\w.,\[\] -]*+@\s*)?"
    r"""["']?(?P<url>file:(?://(?:localhost)?)?)?(?P<place>[^-].*?|\.)"""
    r"""(?P<extras>\[[\w., -]*\])?["']?(?P<rest>(?:#|\s?;|\s--).*)?"""
)
_ARCHIVES = (".whl", ".tar.gz", ".zip")
# What setuptools leaves in a project, and would pack again although the sources have changed.
_LITTER = re.compile(r"build/(lib|bdist|temp)\b|(.*/)?[^/]*\.egg-info/")


def read_lines(file: Path) -> list[str]:
    """The lines that say something."""
    text = read_text(file, MAX_REQUIREMENTS_BYTES).replace("\\\n", "")
    lines = (" ".join(_COMMENT.sub("", line).split()) for line in text.split("\n"))
    return [re.sub(r"\$\{(\w+)}", lambda m: os.getenv(m[1], m[0]), x) for x in lines if x]


class Requirements:
    """A requirements file in `root`, where pip runs, and all that it names, directly or not."""

    def __init__(self, root: Path, name: str) -> None:
        self.lines: dict[Path, list[str]] = {}
        """Of the file itself, and then of each one that it includes."""
        self.packages: dict[Path, list[Path]] = {}
        """The files of each local project, archive and folder of archives."""
        self.projects: list[Path] = []
        self._root = root = root.resolve()
        pending = [(root / name).resolve()]
        while pending:
            if (file := pending.pop()) not in self.lines:
                self.lines[file] = read_lines(file)
                pending += [p for line, p in self._named(file) if line["include"] and is_file(p)]
        text = "\n".join(line for lines in self.lines.values() for line in lines)
        words = set(re.findall(r"\w+", re.sub(r"[-.]", "_", text.lower())))
        for line, path in (each for file in self.lines for each in self._named(file)):
            if line["include"] or path in self.projects:
                continue
            if is_file(path):
                self.packages[path] = [path]
            elif line["links"]:
                # One outside may be a whole mirror, so only the packages named here count.
                found = (x for x in sorted(path.glob("*")) if x.name.endswith(_ARCHIVES))
                is_own = path.is_relative_to(root)
                self.packages[path] = [
                    x for x in found if is_own or x.name.lower().split("-")[0] in words
                ]
            else:
                self.packages[path] = [path / x for x in sorted(walk(path)) if not _LITTER.match(x)]
                self.projects.append(path)

    def copy_to(self, folder: Path) -> Path:
        """The same requirements, naming copies: pip builds in a project, and `-e` runs from it."""
        copies = {x: folder / str(n) / x.name for n, x in enumerate([*self.lines, *self.packages])}
        for path, files in self.packages.items():
            if path not in self.projects and is_folder(path):
                copies[path] = path
                continue
            for file in files:
                copy = copies[path] / file.relative_to(path)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy)
            if is_folder(path / ".git") and files:  # Its version may come from its tags.
                (copies[path] / ".git").write_bytes(b"gitdir: " + bytes(path / ".git"))
        for file, lines in self.lines.items():
            moved = {m[0]: _naming(m, copies.get(path, path)) for m, path in self._named(file)}
            copies[file].parent.mkdir(parents=True, exist_ok=True)
            copies[file].write_text("\n".join(moved.get(x, x) for x in lines), "utf-8-sig")
        return copies[next(iter(self.lines))]

    def _named(self, file: Path) -> list[tuple[re.Match[str], Path]]:
        """The lines that name something on this machine, each with its path."""
        named = []
        for line in filter(None, map(_LINE.fullmatch, self.lines[file])):
            place = url2pathname(line["place"]) if line["url"] else line["place"]
            # A bare word is a package, even if a folder has its name.
            if line["head"] or line["url"] or re.search(r"^\.|[/\\]|\.(whl|gz|zip)$", place):
                folders = [file.parent] * bool(line["include"] or line["links"]) + [self._root]
                paths = [x / place for x in folders if exists(x / place)]
                named += [(line, path.resolve()) for path in paths[:1]]
        return named


def local_files(root: Path, requirements: str) -> list[Path]:
    """The requirements files, and the sources of every local package that they name."""
    found = Requirements(root, requirements)
    return sorted(set(found.lines).union(*found.packages.values()))


def _naming(line: re.Match[str], path: Path) -> str:
    head, extras, rest = (line[part] or "" for part in ("head", "extras", "rest"))
    place = (path.as_uri() if line["url"] or "@" in head else str(path)) + extras
    return head + (shlex.quote(place) if head.startswith("-") else place) + rest


def with_included(file: Path) -> dict[Path, list[str]]:
    return Requirements(file.parent, file.name).lines
