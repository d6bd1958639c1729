"""Asking a git repository, and checking its commits out. It is never written to."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from referee.errors import InputError
from referee.files import is_file, is_folder, real
from referee.processes.system import shell_word
from referee.text import printable, quoted

MAX_COMMIT_BYTES = 4 * 1024**3

# Each of these would let git write under .git or run the repository's programs.
_SETTINGS = (
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "submodule.recurse=false",
    "filter.lfs.process=",
    "filter.lfs.smudge=",
    "filter.lfs.required=false",
)
# Inside a git hook, these point at the repository that runs it.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\s+oid sha256:([0-9a-f]{64})\s+size \d+\s*")
_LFS_POINTER_BYTES = range(100, 200)


class Gap(NamedTuple):
    """A part of a commit that this machine lacks, until the path `awaited` appears."""

    name: str
    reason: str
    awaited: str


def repository_of(path: Path) -> Path:
    """The top of the working tree in which the path is, or was."""
    folder = next(each for each in (path, *path.parents) if is_folder(each))
    try:
        return Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))
    except InputError as error:
        if "not a git repository" not in str(error):
            raise
        raise InputError(
            f"{quoted(str(folder))} is not in a git repository; run git init and commit the bot"
        ) from None


def find_commit(repository: Path, revision: str) -> str | None:
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
    try:
        # In two steps, since a revision like :/text would take the suffix for more text.
        found = _git(repository, *verify, revision).strip()
        commit = _git(repository, *verify, f"{found}^{{commit}}").strip()
    except InputError:
        return None
    return commit if commit.isalnum() else None


def holds(repository: Path, commit: str, name: str) -> bool:
    return bool(_git(repository, "ls-tree", commit, "--", name))


def former_name(repository: Path, commit: str, name: str) -> str | None:
    """What the commit called a file or a folder that has been moved since."""
    with suppress(InputError):
        words = _git(repository, "diff-index", "--cached", "-M", "-z", "--diff-filter=R", commit)
        for old, new in zip(*(words.split("\0")[start::3] for start in (1, 2)), strict=True):
            if Path(new).is_relative_to(name) and old.endswith(inner := new[len(name) :]):
                return str(old).removesuffix(inner)
    return None


def ignored_paths(folder: Path) -> list[str]:
    """What git ignores in a folder of the working tree, relative to that folder."""
    flags = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return _git(folder, "ls-files", *flags).split("\0")[:-1] if is_folder(folder) else []


def ignored_among(repository: Path, paths: Iterable[Path]) -> list[Path]:
    """Only git knows what is committed, and what its user ignores everywhere."""
    names = "".join(f"./{path.relative_to(repository).as_posix()}\0" for path in paths)
    words = "check-ignore", "--stdin", "-z"
    ignored = _git(repository, *words, stdin=names, GIT_LITERAL_PATHSPECS="0")
    return [repository / name for name in ignored.split("\0")[:-1]]


def check_out(repository: Path, commit: str, top: Path) -> list[Gap]:
    """Make `top` a checkout of the commit, with its submodules and large files. Says what lacks."""
    gaps = list(_export(_store_of(repository), repository, commit, top, top))
    entries = (Path(x, name) for x, folders, names in os.walk(top) for name in folders + names)
    for link in list(filter(Path.is_symlink, entries)):
        # A link must not lead back to today's files.
        name = link.relative_to(top)
        target = Path(os.path.normpath(repository / name.parent / link.readlink()))
        if not target.is_relative_to(repository):
            target = real(target)
        link.unlink()
        if target.is_relative_to(repository):
            link.symlink_to(os.path.relpath(target, repository / name.parent))
        else:
            reason = "a link that leaves the repository; commit the files, or pass a full path"
            gaps.append(Gap(name.as_posix(), f"{reason} in an option", ""))
    return gaps


def _export(store: Path, here: Path, commit: str, target: Path, top: Path) -> Iterator[Gap]:
    """`store` is the git folder that has the commit, and `here` its working tree, if it has one."""
    target.mkdir(parents=True, exist_ok=True)
    git = partial(_git, target, GIT_DIR=str(store), GIT_WORK_TREE=str(target))
    if re.search(
        r"^\?", git("rev-list", "--objects", "--no-walk", "--missing=print", commit), re.M
    ):
        raise InputError(
            "this partial clone lacks files of that commit; fetch them with "
            f"git -C {shell_word(str(here))} archive -o {os.devnull} {commit}"
        )
    entries = [x.split("\t", 1) for x in git("ls-tree", "-r", "-l", "-z", commit).split("\0")[:-1]]
    sizes = {name: int(about.split()[3]) for about, name in entries if about.split()[3].isdigit()}
    if sum(sizes.values()) > MAX_COMMIT_BYTES:
        raise InputError(
            f"the commit is over the limit of {MAX_COMMIT_BYTES >> 30} GiB; "
            "check it out with git worktree, and give the bot's path there"
        )
    # A repository of its own that borrows the objects, since builds ask git for their version.
    own = target / ".git"
    hashing = git("rev-parse", "--show-object-format").strip()
    _git(target, "init", "--quiet", "--template=", f"--object-format={hashing}")
    (own / "objects/info/alternates").write_bytes(os.fsencode(store / "objects"))
    tags = git("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (own / "packed-refs").write_bytes(os.fsencode(tags))
    (own / "HEAD").write_bytes(f"{commit}\n".encode())
    if is_file(store / "shallow"):
        shutil.copy(store / "shallow", own)
    git("read-tree", commit, GIT_INDEX_FILE=str(own / "index"))
    git("checkout-index", "--all", "--index", GIT_INDEX_FILE=str(own / "index"))
    large_files = store / git("config", "--path", "--default=lfs", "lfs.storage").strip()
    for about, name in entries:
        mode, kind, identity, _ = about.split()
        place = (target / name).relative_to(top).as_posix()
        if kind == "commit":
            # It may have been moved since, so every submodule of the clone is asked.
            stores = [here / name / ".git", *(x.parent for x in store.glob("modules/**/HEAD"))]
            found = (
                x for x in chain(stores, here.glob("**/.git")) if _has_commit(x, identity, target)
            )
            if inner := next(found, None):
                inner = _store_of(target, GIT_DIR=str(inner), GIT_WORK_TREE=str(target))
                yield from _export(inner, here / name, identity, target / name, top)
            else:
                fix = "a submodule that is not here; run git submodule update --init"
                yield Gap(place, fix, str(here / name / ".git"))
        elif (
            mode.startswith("100")
            and sizes.get(name, 0) in _LFS_POINTER_BYTES
            and (pointer := _LFS_POINTER.fullmatch((target / name).read_bytes()))
        ):
            oid = pointer[1].decode()
            if is_file(content := large_files / "objects" / oid[:2] / oid[2:4] / oid):
                shutil.copyfile(content, target / name)
            else:
                (target / name).unlink()  # A bot must not take the pointer for its data.
                fix = f"a Git LFS file that is not here; run git lfs fetch origin {commit}"
                yield Gap(place, fix, str(content))


def _has_commit(store: Path, commit: str, scratch: Path) -> bool:
    with suppress(InputError):
        _git(scratch, "cat-file", "-e", commit, GIT_DIR=str(store), GIT_WORK_TREE=str(scratch))
        return True
    return False


def _store_of(folder: Path, **variables: str) -> Path:
    return folder / _git(folder, "rev-parse", "--git-common-dir", **variables).removesuffix("\n")


def _git(folder: Path, *words: str, stdin: str = "", **variables: str) -> str:
    env = {key: value for key, value in os.environ.items() if key not in _INHERITED}
    env |= {"LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1", "GIT_NO_LAZY_FETCH": "1", **variables}
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *settings, *words],
            env=env,
            input=os.fsencode(stdin),
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}; install it") from None
    if done.returncode and (words[0], done.returncode) != ("check-ignore", 1):  # None is ignored.
        complaint = " ".join(os.fsdecode(done.stderr).split())[:1000]  # It may end in the remedy.
        raise InputError(f"git {words[0]} failed: {printable(complaint)}")
    return os.fsdecode(done.stdout)
