"""A bot's requirements file, and the files on this machine that it names."""

import re
import shlex
import shutil
from collections.abc import Iterator
from os.path import expandvars
from pathlib import Path
from urllib.request import url2pathname

from referee.bots.sources import walk
from referee.files import exists, is_file, is_folder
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
ARCHIVES = (".whl", ".tar.gz", ".zip")
# What setuptools leaves in a project, and would pack again although the sources have changed.
_LITTER = re.compile(r"build/(lib|bdist|temp)\b|(.*/)?[^/]*\.egg-info/")


def read_lines(file: Path) -> list[str]:
    """The lines that say something."""
    text = read_text(file, MAX_REQUIREMENTS_BYTES).replace("\\\n", "")
    return [line for x in text.split("\n") if (line := " ".join(_COMMENT.sub("", x).split()))]


class Requirements:
    """A file in `root`, where pip runs: its lines, those it includes, and its local packages."""

    def __init__(self, root: Path, name: str) -> None:
        self.lines: dict[Path, list[str]] = {}
        self.packages: dict[Path, list[Path]] = {}  # The files of each, or of a folder of wheels.
        self.projects: list[Path] = []
        self._root = root.resolve()
        for file in (pending := [(root / name).resolve()]):
            if file not in self.lines:
                self.lines[file] = read_lines(file)
                pending += [path for line, path in self._local_paths(file) if line["include"]]
        words = re.findall(r"\w+", re.sub(r"[-.]", "_", str([*self.lines.values()]).lower()))
        for line, path in (x for file in self.lines for x in self._local_paths(file)):
            if is_file(path) and not line["include"]:
                self.packages[path] = [path]
            elif line["links"]:  # One outside may be a whole mirror, so only named packages count.
                found = [x for x in sorted(path.iterdir()) if x.name.endswith(ARCHIVES)]
                named = [x for x in found if x.name.lower().split("-")[0] in words]
                self.packages[path] = found if path.is_relative_to(self._root) else named
            elif is_folder(path):
                self.packages[path] = [path / x for x in sorted(walk(path)) if not _LITTER.match(x)]
                self.projects.append(path)

    def copy_to(self, folder: Path) -> Path:
        """The same requirements, naming copies: pip builds in a project, and `-e` runs from it."""
        copied = [*self.lines, *self.projects, *filter(is_file, self.packages)]
        copies = {path: folder / str(number) / path.name for number, path in enumerate(copied)}
        for path, copy in copies.items():
            copy.parent.mkdir(parents=True)
            for file in self.packages.get(path, ()):
                (copy / file.relative_to(path)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy / file.relative_to(path))
            if is_folder(path / ".git") and exists(copy):  # Its version may come from its tags.
                (copy / ".git").write_bytes(b"gitdir: " + bytes(path / ".git"))
        for file, lines in self.lines.items():
            moved = {
                m[0]: _with_path(m, copies.get(path, path)) for m, path in self._local_paths(file)
            }
            copies[file].write_text("\n".join(moved.get(x, x) for x in lines), "utf-8-sig")
        return copies[copied[0]]

    def _local_paths(self, file: Path) -> Iterator[tuple[re.Match[str], Path]]:
        for line in filter(None, map(_LINE.fullmatch, self.lines[file])):
            place = expandvars(url2pathname(line["place"]) if line["url"] else line["place"])
            is_near = (line["include"] or line["links"]) and exists(file.parent / place)
            path = (file.parent if is_near else self._root) / place
            # A bare word is a package, even if a folder has its name.
            is_path = re.search(r"^\.|[/\\]", place) or place.endswith(ARCHIVES)
            if (is_path or line["head"] or line["url"]) and exists(path):
                yield line, path.resolve()


def local_files(root: Path, requirements: str) -> list[Path]:
    """The requirements files, and the sources of every local package that they name."""
    found = Requirements(root, requirements)
    return sorted(set(found.lines).union(*found.packages.values()))


def _with_path(line: re.Match[str], path: Path) -> str:
    head, extras, rest = (line[part] or "" for part in ("head", "extras", "rest"))
    place = (path.as_uri() if line["url"] or "@" in head else str(path)) + extras
    return head + (shlex.quote(place) if head.startswith("-") else place) + rest
