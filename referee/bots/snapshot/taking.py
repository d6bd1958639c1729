"""Taking a bot's snapshot, and making sure that it is the version that was hashed."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable, Container
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from referee.bots.snapshot import bootstrap
from referee.bots.snapshot.guard import BOOTSTRAP_FOLDER, Snapshot
from referee.bots.snapshot.programs import JAVA, JAVASCRIPT, SCRIPTS, Programs
from referee.bots.sources import digest_file, is_file
from referee.bots.spec import BotSpec, quoted
from referee.bots.stamp import read_stamp, write_stamp
from referee.errors import RefereeError
from referee.processes.system import is_program

_CODE = (*JAVA, *JAVASCRIPT, *SCRIPTS, ".so", ".dylib", ".dll", ".pyd", ".wasm", ".node", ".exe")
# A playing bot reads none of these.
_FOR_BUILDS = (".go", ".rs", ".java", ".kt", ".c", ".cc", ".cpp", ".h", ".hpp", ".cs", ".md")
_FOR_TOOLS = ("bot.toml", "Cargo.toml", "Cargo.lock", "go.mod", "go.sum", "pom.xml", ".gitignore")
# Nothing was hashed before this, even by a file system's coarse clock.
_LOADED = time.time() - 5
_LARGE_BYTES = 16 * 1024**2


def changed_sources(bot: BotSpec) -> list[str]:
    """The sources that are no longer as they were hashed. An old, large one is not read again."""
    changed = []
    for name in bot.digests:
        assert bot.root
        with suppress(OSError):
            status = (bot.root / name).stat()
            if status.st_size > _LARGE_BYTES and max(status.st_ctime, status.st_mtime) < _LOADED:
                continue
            if is_as_hashed(bot, name, digest_file(bot.root / name)):
                continue
        changed.append(name)
    return changed


def is_as_hashed(bot: BotSpec, name: str, digest: str) -> bool:
    """Whether these contents are the hashed ones, or what a build made of them."""
    hashed = bot.digests.get(name, digest)
    if digest == hashed:
        return True
    return bot.cwd is not None and read_stamp(bot.cwd).rewritten.get(name) == [hashed, digest]


def changed_at_start(bot: BotSpec, name: str) -> RefereeError:
    return RefereeError(f"{quoted(name)} of {bot.name} changed as the run began; run it again")


def take_snapshot(
    bot: BotSpec, folder: Path, held: ExitStack, warn: Callable[[str], None]
) -> BotSpec:
    """The built bot, with its snapshot in `folder` for as long as `held` is open."""
    root = bot.root or Path.cwd()
    stamp = read_stamp(root) if bot.build else None
    names = [*bot.files, *(stamp.made if stamp else ())]
    files = {Path(os.path.realpath(root / name)) for name in names}
    programs = Programs(bot, files, folder / "programs")
    began = {file: bootstrap.signature(str(file)) for file in files | programs.originals}
    began = {file: was for file, was in began.items() if was}
    python = {file: was for file, was in began.items() if file.suffix.lower() == ".py"}
    folder.mkdir()
    _freeze_python(bot, python, folder)
    if is_copied := programs.copy():
        held.callback(_hand_back, bot, programs, warn)
    _verify(bot, warn)
    for file in (*python, *programs.originals):
        if bootstrap.signature(str(file)) != began.get(file):
            raise changed_at_start(bot, file.name)
    code, data = _unfrozen(bot, began, programs, is_copied)
    modules = {str(file): was for file, was in python.items()}
    if programs.originals and not _may_run_anything(bot, programs):
        (folder / bootstrap.SERVED).touch()  # Its Python files are tools, which may never run.
    command = programs.command if is_copied else bot.command
    return replace(bot, snapshot=Snapshot(folder, command, modules, code, data, bool(bot.cwd)))


def _unfrozen(
    bot: BotSpec, began: dict[Path, str], programs: Programs, is_copied: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """The signatures of the code, and of the data, that the bot may use from their real places."""
    may_run_anything = _may_run_anything(bot, programs)
    code, data = {}, {}
    for file, was in began.items():
        if file.suffix.lower() == ".py" or (is_copied and file in programs.originals):
            continue
        is_code = file.suffix in _CODE or (not file.suffix and is_program(file))
        is_native = is_code and file.suffix not in (*JAVASCRIPT, *SCRIPTS)
        if file in programs.originals or is_native or (is_code and may_run_anything):
            code[str(file)] = was
        elif not (bot.build and file.suffix in _FOR_BUILDS) and not _is_for_tools(file):
            data[str(file)] = was
    if bot.cwd:
        code |= _named_by_scripts(bot.cwd, programs, began)
    return code, data


def _may_run_anything(bot: BotSpec, programs: Programs) -> bool:
    """Whether the command leaves open which of the bot's programs will run."""
    if programs.originals:
        return any(map(_is_script, programs.originals))
    return not Path(bot.argv()[0]).name.startswith(("python", "pypy"))


def _hand_back(bot: BotSpec, programs: Programs, warn: Callable[[str], None]) -> None:
    try:
        programs.hand_back()
    except OSError as error:
        warn(f"a file that {bot.name} made could not be put in its folder: {quoted(str(error))}")


def _verify(bot: BotSpec, warn: Callable[[str], None]) -> None:
    changed = changed_sources(bot)
    if bot.build and bot.cwd:
        stamp = read_stamp(bot.cwd)
        if stamp.hash not in (bot.hash, "") or stamp.building:
            raise changed_at_start(bot, "the build")
        if changed:  # The build is of unknown sources, so no later run may take it for these.
            write_stamp(bot.cwd, replace(stamp, hash=""))
    for name in changed:
        # A build may rewrite a source, and another run of the bot a data file.
        if not bot.build and name.lower().endswith((".py", *_CODE)):
            raise changed_at_start(bot, name)
        warn(
            f"{quoted(name)} changed while {bot.name} was being made ready, so the record's hash "
            "is not that of the version that plays. If you edited it, run again; if the bot or "
            "its build writes it, list it under ignore in bot.toml"
        )


def _freeze_python(bot: BotSpec, modules: dict[Path, str], folder: Path) -> None:
    for file in modules:
        copy = Path(bootstrap.inside(str(folder / bootstrap.COPIES), str(file)))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    (folder / BOOTSTRAP_FOLDER).mkdir()
    shutil.copyfile(bootstrap.__file__, folder / BOOTSTRAP_FOLDER / "sitecustomize.py")
    roots = {root for root in (bot.root, bot.cwd or Path.cwd()) if root and root.name}
    (folder / bootstrap.ROOTS).write_bytes(b"".join(os.fsencode(f"{r}{os.sep}\0") for r in roots))


def _is_for_tools(file: Path) -> bool:
    return file.name in (*_FOR_TOOLS, "requirements.txt") or file.suffix == ".md"


def _is_script(file: Path) -> bool:
    """Whether it may start other programs by their real paths."""
    if file.suffix in (*JAVASCRIPT, *JAVA):
        return False
    with file.open("rb") as contents:
        return file.suffix in SCRIPTS or contents.read(2) == b"#!"


def _named_by_scripts(cwd: Path, programs: Programs, known: Container[Path]) -> dict[str, str]:
    """Programs that a wrapper script mentions. Those under `target/` are in no list of files."""
    named = {}
    for script in filter(_is_script, programs.originals):
        for word in script.read_text(errors="replace").replace('"', " ").split():
            file = Path(os.path.realpath(cwd / word.replace("\0", "")))
            can_run = is_file(file) and (file.suffix in _CODE or is_program(file))
            if can_run and file.is_relative_to(cwd) and file not in known:
                named[str(file)] = bootstrap.signature(str(file))
    return named
