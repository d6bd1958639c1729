"""Which files make up a bot, and the hash that tells one version from another."""

from __future__ import annotations

import ast
import hashlib
import json
import re
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import spades_sdk
from referee.bots.manifest import MANIFEST
from referee.bots.spec import BotSpec
from referee.bots.stamp import STATE_FOLDER, read_stamp
from referee.errors import InputError
from referee.files import is_file, is_folder
from referee.text import quoted

MAX_SOURCE_FILES = 10_000
MAX_SOURCE_BYTES = 1024**3
# A larger Python file is data: it is hashed, but its imports are not followed.
MAX_PARSED_BYTES = 2 * 1024**2

SEARCH_LIBRARY = ("search/*.py", "search/*.npz")
CODE = re.compile(r".*\.(py|[cm]?[jt]s|go|rs|java|c|cc|cpp|h|hpp|sh)", re.IGNORECASE)
INTERPRETER = re.compile(r"(python|pypy|node|deno|bun|java|ruby|perl|env|sh|bash)[\d.]*(\.exe)?")
INSTALLED = frozenset({STATE_FOLDER, ".git", ".venv", "node_modules", "site-packages"})

_NEVER_SOURCES = frozenset(
    {STATE_FOLDER, ".git", ".hg", ".svn", ".venv", "__pycache__", "node_modules", ".DS_Store"}
    | {".cache", ".gradle", ".hypothesis", ".idea", ".tox", ".vscode", ".ipynb_checkpoints"}
    | {".import_linter_cache", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)
_NEVER_SOURCE_ENDINGS = (".log", ".swp", "~")
# Builds and matches write to these folders, but a package may have the same name.
_OUTPUT_FOLDERS = ("target", "records")
_OUTPUT_FILES = re.compile(r"go\.work\.sum|records/[^/]*\.jsonl(\.gz)?")
# Python's parser and its warning filters are not safe across threads.
_PARSING = threading.Lock()
_END = "\0"
_IGNORE_HINT = f"list what the bot does not need under ignore in its {MANIFEST}"


def folder_sources(folder: Path, ignore: Sequence[str] = ()) -> dict[str, str]:
    """The digest of each source file, by its relative name, as if no build had ever run."""
    stamp = read_stamp(folder)
    made = set(stamp.made)
    digests = digest_files(folder, (name for name in walk(folder, ignore) if name not in made))
    for name, (before, after) in stamp.rewritten.items():
        if digests.get(name) == after:
            digests[name] = before
    return digests


def is_as_hashed(bot: BotSpec, name: str, digest: str) -> bool:
    """Whether these contents are the hashed ones, or what a build made of them."""
    hashed = bot.digests.get(name) or bot.data.get(name, digest)
    if digest.startswith(hashed):
        return True
    return bot.cwd is not None and read_stamp(bot.cwd).rewritten.get(name) == [hashed, digest]


def ignoring(source: Path, ignore: Sequence[str]) -> Callable[[str, bool], bool | None]:
    """Says, as git would, whether a name is ignored for itself, or `None` if no line matches."""
    from pathspec import GitIgnoreSpec

    rules = []
    # To git "./data" matches nothing, which would upload what its author meant to keep back.
    for line in (re.sub(r"^\./|(?<!\\) +$", lambda m: m[0].strip(". "), x) for x in ignore):
        body = re.sub(r"(^|/)\*\*$", r"\1**/*", line.removeprefix("!").removesuffix("/"))
        if body and not line.startswith("#"):
            # pathspec would also match all that lies below, so both sides get a last part.
            pattern = f"{'' if '/' in body else '**/'}{body}/{_END}"
            try:
                GitIgnoreSpec.from_lines([line])
                rules.append((GitIgnoreSpec.from_lines([pattern]), line[0] != "!", line[-1] == "/"))
            except (ValueError, re.error) as error:
                where, problem = quoted(str(source)), quoted(str(error))
                raise InputError(f"{where} has a bad pattern: {problem}") from None

    def is_ignored(name: str, is_folder: bool) -> bool | None:
        for spec, ignores, folders_only in reversed(rules):
            if (is_folder or not folders_only) and spec.match_file(f"{name}/{_END}"):
                return ignores and name != MANIFEST
        return None

    return is_ignored


def covering(source: Path, patterns: Sequence[str]) -> Callable[[str], bool]:
    """Says whether the patterns match a file, or a folder that it lies in."""
    matches = ignoring(source, patterns)
    return lambda name: matches(name, False) or any(matches(x, True) for x in folders_of(name))


def folders_of(name: str) -> list[str]:
    return [folder.as_posix() for folder in Path(name).parents[:-1]]


def walk(folder: Path, ignore: Sequence[str] = ()) -> Iterator[str]:
    """The relative names of the regular files that could be sources."""
    is_ignored = ignoring(folder / MANIFEST, ignore)
    pending: list[tuple[str, frozenset[Path]]] = [("", frozenset())]
    while pending:
        prefix, ancestors = pending.pop()
        here = (folder / prefix).resolve()
        if here in ancestors:  # A symbolic link that leads in a circle.
            continue
        try:
            entries = list(here.iterdir())
        except OSError as error:
            raise _unreadable(here, error) from None
        for entry in entries:
            name = prefix + entry.name
            if is_ignored(name, is_folder(entry)) or is_never_source(name, entry):
                continue
            if is_file(entry):
                yield name
            elif is_folder(entry) and not is_file(entry / "pyvenv.cfg"):
                pending.append((name + "/", ancestors | {here}))


def is_never_source(name: str, path: Path) -> bool:
    if name in _OUTPUT_FOLDERS and is_folder(path):
        return not any(path.glob("*.py")) and not any(path.glob("*.go"))
    is_litter = path.name in _NEVER_SOURCES or name.endswith(_NEVER_SOURCE_ENDINGS)
    return is_litter or _OUTPUT_FILES.fullmatch(name) is not None


def python_sources(root: Path, script: Path, package: str | None = None) -> set[Path]:
    """The script and every module under `root` that it imports, directly or not.

    With `package`, only the modules of that package are followed.
    """
    found, pending = {script}, [script]
    while pending and len(found) <= MAX_SOURCE_FILES:
        for module in _imports(root, pending.pop()):
            if package not in (None, module[0]):
                continue
            new = set(module_files(root, module)) - found
            found |= new
            pending += new
    return found


def imported_files(library: Path, script: Path) -> Iterator[Path]:
    """The modules in a folder on Python's path that the script imports directly."""
    for module in _imports(library if script.is_relative_to(library) else script.parent, script):
        if module[0] not in ("spades_sdk", "spades_bots", "referee"):
            yield from module_files(library, module)


def module_files(root: Path, module: Sequence[str]) -> Iterator[Path]:
    """The files under `root` that importing the module runs: its packages' and its own."""
    for part in module:
        if is_file(package := root / part / "__init__.py"):
            yield package
        elif is_file(plain := root / f"{part}.py"):
            yield plain
            return
        root /= part


def _imports(root: Path, file: Path) -> Iterator[list[str]]:
    try:
        if file.stat().st_size > MAX_PARSED_BYTES:
            return
        with _PARSING, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Running the bot reports this, with Python's own message.
    package = file.relative_to(root).parts[:-1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package):
            base = package[: len(package) - node.level + 1] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*base, *module, alias.name] for alias in node.names)


def digest_files(root: Path, names: Iterable[str]) -> dict[str, str]:
    """Each file's SHA-256, in order of name. The limits are checked before any is read."""
    try:
        return {name: digest_file(root / name) for name in within_limits(root, names)}
    except OSError as error:
        raise _unreadable(Path(error.filename or root), error) from None


def sdk_digests(*patterns: str) -> dict[str, str]:
    sdk = Path(spades_sdk.__file__).parent
    files = (file for pattern in patterns for file in sdk.glob(pattern))
    return digest_files(sdk, (file.relative_to(sdk).as_posix() for file in files))


def within_limits(root: Path, names: Iterable[str]) -> list[str]:
    listed: list[str] = []
    size = 0
    for name in names:
        listed.append(name)
        size += (root / name).stat().st_size
        if len(listed) > MAX_SOURCE_FILES or size > MAX_SOURCE_BYTES:
            raise InputError(
                f"the bot in {quoted(str(root))} is over the limit of {MAX_SOURCE_FILES:,} "
                f"source files or {MAX_SOURCE_BYTES // 1024**2:,} MiB; {_IGNORE_HINT}"
            )
    return sorted(listed)


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def source_hash(digests: Mapping[str, str], command: Sequence[str] = ()) -> str:
    """One SHA-256 for the files' names and contents, and the command if no file holds it."""
    return hashlib.sha256(json.dumps([sorted(digests.items()), list(command)]).encode()).hexdigest()


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot read {quoted(str(path))}: {error.strerror}")
