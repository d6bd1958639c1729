"""Reading commits out of a git repository, which is never written to."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from referee.bots.sources import exists, is_file, is_folder
from referee.bots.spec import quoted
from referee.errors import InputError
from referee.text import printable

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


def ignored_paths(repository: Path, folder: str) -> list[str]:
    """What git ignores in a folder of the working tree, relative to that folder."""
    flags = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    if not is_folder(repository / folder):
        return []
    return _git(repository / folder, "ls-files", *flags).split("\0")[:-1]


def export(repository: Path, commit: str, target: Path, prefix: str = "") -> Iterator[Gap]:
    """Write the commit's files, with its submodules and large files, and yield what is missing."""
    lines = _git(repository, "ls-tree", "-r", "-l", "-z", commit).split("\0")[:-1]
    entries = [line.split("\t", 1) for line in lines]
    sizes = {name: int(about.split()[3]) for about, name in entries if about.split()[3].isdigit()}
    if sum(sizes.values()) > MAX_COMMIT_BYTES:
        raise InputError(
            f"the commit is over the limit of {MAX_COMMIT_BYTES >> 30} GiB; "
            "check it out with git worktree, and give the bot's path there"
        )
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_WORK_TREE": str(target)}
        env["GIT_DIR"] = _git(repository, "rev-parse", "--absolute-git-dir").removesuffix("\n")
        _git(target, "read-tree", commit, **env)
        _git(target, "checkout-index", "--all", **env)
    store = repository / _git(repository, "rev-parse", "--git-common-dir").removesuffix("\n")
    for about, name in entries:
        mode, kind, identity, _ = about.split()
        if kind == "commit":
            inner = repository / name
            if exists(inner / ".git") and find_commit(inner, identity):
                yield from export(inner, identity, target / name, f"{prefix}{name}/")
            else:
                fix = "a submodule that is not here; run git submodule update --init"
                yield Gap(prefix + name, fix, str(inner / ".git"))
        elif (
            mode.startswith("100")
            and sizes.get(name, 0) in _LFS_POINTER_BYTES
            and (pointer := _LFS_POINTER.fullmatch((target / name).read_bytes()))
        ):
            oid = pointer[1].decode()
            if is_file(content := store / "lfs" / "objects" / oid[:2] / oid[2:4] / oid):
                shutil.copyfile(content, target / name)
            else:
                (target / name).unlink()  # A bot must not take the pointer for its data.
                fix = f"a Git LFS file that is not here; run git lfs fetch origin {commit}"
                yield Gap(prefix + name, fix, str(content))


def _git(folder: Path, *words: str, **variables: str) -> str:
    env = {key: value for key, value in os.environ.items() if key not in _INHERITED}
    env |= {"LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1", "GIT_NO_LAZY_FETCH": "1", **variables}
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *settings, *words],
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}; install it") from None
    if done.returncode:
        complaint = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise InputError(f"git {words[0]} failed: {printable(complaint)}")
    return os.fsdecode(done.stdout)
