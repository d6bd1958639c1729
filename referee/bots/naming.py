"""From what the user typed to the bots that will play."""

from __future__ import annotations

import difflib
import importlib.util
import os
import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from referee.bots.copies.mirror import clear_abandoned
from referee.bots.data import with_data
from referee.bots.manifest import MANIFEST, read_manifest, split_command
from referee.bots.revisions import bot_at, split_revision
from referee.bots.sources import (
    INTERPRETER,
    SEARCH_LIBRARY,
    digest_files,
    folder_sources,
    module_files,
    python_sources,
    sdk_digests,
    source_hash,
)
from referee.bots.spec import (
    BUILT_INS,
    MAX_NAME_LENGTH,
    PYTHON,
    SEARCH_EXTRA,
    BotSpec,
    SpecKind,
    check_name,
    check_options,
)
from referee.bots.warnings import misspelt_option
from referee.errors import InputError, RefereeError
from referee.files import exists, is_file, is_folder
from referee.processes.system import find_program, has_folder
from referee.text import count_of, printable, quoted, say, suggestion
from spades_sdk import Bot

BotLike = str | os.PathLike[str] | type[Bot]

MANUAL = "manual"
MAX_BOT_TEXT_LENGTH = 8192

# A built-in keeps its first hash while it makes the same moves, so that old records resume and
# pool. The keys start the hashes of today's files, which tests/release holds to those moves.
_SAME_MOVES = {
    "1c0abab581b8833a": "0c268fab9ec9ba98c9134b3ba60fd906253d0cf7f452a6db1075ce5726b6cabf",
    "2697dc85de64a008": "704bad4c3257313637f8b5006a3f12bef04644779f0e8bb68edde7c533a1a4cf",
    "11b61019b228bca2": "405e6e13ec7f1919126fb0b7c4da8618ad2ca78d94ca51398b0b27a6532ce2ef",
    "6a3d14bd48bc7528": "b865de3ae1a818659ee0a74507dd3dd60ab9e0756b424a068deb95615f20183b",
}
_FORMS = (
    f"a bot is a built-in ({', '.join(BUILT_INS)}), a .py file, "
    f"a folder with a {MANIFEST}, or a quoted command"
)


def resolve_lineup(
    texts: Sequence[BotLike], options: Sequence[str] = (), others: Sequence[BotLike] = ()
) -> tuple[BotSpec, ...]:
    """The bots at N, E, S and W, from two partnerships or from four seats, and then `others`."""
    if len(texts) not in (2, 4):
        raise InputError(
            "a match takes two bots (one a partnership) or four (N E S W), but got "
            f"{count_of(len(texts), 'bot')}; put a command that has spaces in quotes"
        )
    seats = [(seat % 2, _text_or_class(texts[seat % len(texts)])) for seat in range(4)]
    distinct = list(dict.fromkeys(seats))
    bots = resolve_bots([*(text for _, text in distinct), *others], options)
    return (*(bots[distinct.index(seat)] for seat in seats), *bots[len(distinct) :])


def resolve_bots(texts: Sequence[BotLike], options: Sequence[str] = ()) -> list[BotSpec]:
    """One bot for each text, no two of one name, with each `NAME.KEY=VALUE` applied."""
    named = [_split_name(_text_or_class(text)) for text in texts]
    clear_abandoned(say)  # First, since what a killed run's bots wrote may be among their files.
    taken: set[str] = set()
    for name in (name for name, _ in named if name):
        if name in taken:
            raise InputError(f"two bots are named {quoted(name)}; give each a name of its own")
        taken.add(name)
    bots = {}
    for given, text in named:
        bot = _resolve(text) if isinstance(text, str) else _from_class(text)
        name = given or _free_name(bot.name, taken)
        taken.add(name)
        bots[name] = replace(bot, name=name)
    declared = {name: bot.options for name, bot in bots.items()}
    for option in options:
        name, key, value = _split_option(option, list(bots))
        settings = check_options({**bots[name].options, key: value}, "--option")
        warnings = dict.fromkeys(bots[name].warnings + misspelt_option(key, declared[name]))
        bots[name] = replace(bots[name], options=settings, warnings=tuple(warnings))
    return list(map(with_data, bots.values()))


def with_options(bot: BotSpec, options: dict[str, str], where: str) -> BotSpec:
    """The bot with other options, which may name other files."""
    if options == bot.options:
        return bot
    return with_data(replace(bot, options=check_options(options, where)))


def pinned(text: str, name: str, commit: str) -> str:
    """`BOT@REVISION` as text that means this commit, under this name, when the revision moves."""
    split = split_revision(_expand_home(str(_split_name(text)[1])))
    return f"{name}={split[0]}@{commit}" if split and commit else text


def _text_or_class(bot: object) -> str | type[Bot]:
    if isinstance(bot, os.PathLike):
        return str(Path(bot).absolute())
    if isinstance(bot, str) or (isinstance(bot, type) and issubclass(bot, Bot)):
        return bot
    if isinstance(bot, Bot):
        name = type(bot).__name__
        raise InputError(f"each seat makes its own instance of a bot: give {name}, not {name}()")
    raise InputError(f"{quoted(repr(bot))} is no bot; {_FORMS}, or a subclass of Bot")


def _split_name(text: str | type[Bot]) -> tuple[str | None, str | type[Bot]]:
    if not isinstance(text, str):
        return None, text
    if len(text) > MAX_BOT_TEXT_LENGTH or "\0" in text:
        raise InputError(
            f"{quoted(text)} cannot name a bot: the limit is {MAX_BOT_TEXT_LENGTH:,} "
            "characters, none of them NUL"
        )
    name, equals, rest = text.partition("=")
    if not equals or exists(text) or has_folder(name) or name.startswith(("'", '"')):
        return None, text
    first, *others = name.split() or [""]
    if others and (_is_runnable(first) or any(word.startswith("-") for word in others)):
        return None, text
    return check_name(name, quoted(text)), rest


def _is_runnable(word: str) -> bool:
    return word == PYTHON or is_file(word) or find_program(word) is not None


def _free_name(wanted: str, taken: set[str]) -> str:
    name, number = wanted, 1
    while name in taken:
        number += 1
        suffix = f"-{number}"
        name = wanted[: MAX_NAME_LENGTH - len(suffix)] + suffix
    return name


def _split_option(option: str, names: Sequence[str]) -> tuple[str, str, str]:
    # Names may hold dots, so the longest that fits is the one meant.
    for name in sorted(names, key=len, reverse=True):
        if option.startswith(f"{name}."):
            key, equals, value = option[len(name) + 1 :].partition("=")
            if key and equals:
                return name, key, value
    target, equals, _ = option.partition("=")
    name, _, key = target.rpartition(".")
    if not (name and key and equals):
        raise InputError(f"--option {quoted(option)} must read NAME.KEY=VALUE")
    raise InputError(f"--option: no bot is named {quoted(name)}; {suggestion(name, names)}")


def _resolve(text: str) -> BotSpec:
    if text in BUILT_INS:
        return _built_in(text)
    if text == MANUAL:
        return BotSpec(name=MANUAL, kind=SpecKind.MANUAL, hash=source_hash({}))
    # The shell leaves the ~ of NAME=~/bot alone.
    path = text if exists(text) else _expand_home(text)
    if is_folder(path):
        return _from_folder(Path(path))
    if not is_file(path):
        if bot := _at_revision(path):
            return bot
        words = split_command(text, f"the command {quoted(text)}")
        return _from_command([_expand_home(word) for word in words], text)
    file = Path(path)
    if file.name.lower() == MANIFEST:
        return _from_folder(file.parent)
    if _is_python(path):
        script = file.resolve()
        files = python_sources(script.parent, script)
        return _from_files(file.stem, (PYTHON, str(script)), script.parent, files)
    return _from_command([str(file.absolute())], text)


def _at_revision(text: str) -> BotSpec | None:
    """The bot that `PATH@REVISION` names, unless the text is a command."""
    if not (split := split_revision(text)):
        return None
    path, revision = split
    program = text.split()[0]
    if _is_runnable(program) and ("@" in program or not exists(path)):
        return None
    if not exists(path) and path in (*BUILT_INS, MANUAL):
        raise InputError(f"{path} is built in and has no revisions; for a folder, write ./{path}")
    try:
        return bot_at(path, revision, _resolve)
    except InputError:
        if exists(path) or not re.search(r"[\s'\"]", path):
            raise
        return None


def _from_class(bot_class: type[Bot]) -> BotSpec:
    """A loaded class need not match any file, so its hash is unique: it is never resumed."""
    name, digest = _as_bot_name(bot_class.__name__), secrets.token_hex(32)
    return BotSpec(name=name, kind=SpecKind.CLASS, bot_class=bot_class, hash=digest)


def _built_in(name: str) -> BotSpec:
    module = BUILT_INS[name].split(".")
    package = importlib.util.find_spec(module[0])
    root = Path(package.origin).parent.parent if package and package.origin else None
    entries = list(module_files(root, [*module, "__main__"])) if root else []
    if root is None or len(entries) < len(module):
        raise RefereeError(f"the built-in bot {name} is not installed; reinstall the referee")
    # Installed, the bots lie among all other packages, which are no part of them.
    own = {file for entry in entries for file in python_sources(root, entry, module[0])}
    own.update(entries[-1].parent.glob(f"{name}.npz"))
    bot = _from_files(name, (PYTHON, "-P", "-m", BUILT_INS[name]), root, own)
    if name == "ace":
        if not importlib.util.find_spec("numba"):
            raise InputError(f"ace needs Numba; install the extra: {SEARCH_EXTRA}")
        bot = replace(bot, hash=source_hash(bot.digests | sdk_digests(*SEARCH_LIBRARY)))
    return replace(bot, hash=_SAME_MOVES.get(bot.hash[:16], bot.hash))


def _from_folder(folder: Path) -> BotSpec:
    if not is_file(folder / MANIFEST):
        raise InputError(
            f"the folder {quoted(str(folder))} has no {MANIFEST}; "
            "add one with name and run, or give the bot's .py file"
        )
    manifest = read_manifest(folder / MANIFEST)
    root = folder.resolve()
    digests = folder_sources(root, manifest.ignore)
    if manifest.requirements and manifest.requirements not in digests:
        raise InputError(
            f"{quoted(manifest.requirements)} is not among the sources of {manifest.name}; "
            f"check its letter case, and that ignore in {MANIFEST} does not cover it"
        )
    return replace(manifest.spec(root, tuple(digests), source_hash(digests)), digests=digests)


def _from_files(name: str, command: tuple[str, ...], root: Path, files: Iterable[Path]) -> BotSpec:
    digests = digest_files(root, (file.relative_to(root).as_posix() for file in files))
    return _program(name, command, root, digests, source_hash(digests))


def _program(
    name: str, command: tuple[str, ...], root: Path | None, digests: dict[str, str], hash: str
) -> BotSpec:
    name, files = _as_bot_name(name), tuple(digests)
    return BotSpec(name=name, command=command, root=root, files=files, hash=hash, digests=digests)


def _from_command(words: list[str], text: str) -> BotSpec:
    if not words or not words[0]:
        raise InputError(f"a bot is missing; {_FORMS}")
    if _is_python(words[0]) and is_file(words[0]):
        words = [PYTHON, *words]
    _check_program(words, text)
    if has_folder(words[0]) and not is_file(words[0]):  # ./bot may mean bot.exe.
        words[0] = find_program(words[0]) or words[0]
    program = Path(words[0])
    is_own_program = has_folder(words[0]) and not INTERPRETER.fullmatch(program.name)
    named = {
        word: Path(path).resolve()
        for word in (words if is_own_program else words[1:])
        if is_file(path := word if is_file(word) else word.partition("=")[2])
        and not path.endswith(".log")
    }
    files = set(named.values())
    for script in (file for file in named.values() if _is_python(file.name)):
        files |= python_sources(script.parent, script)
    root = Path(os.path.commonpath([file.parent for file in files])) if files else None
    digests: dict[str, str] = {}
    portable = {}
    if root:
        digests = digest_files(root, (file.relative_to(root).as_posix() for file in files))
        for word, file in named.items():
            flag = "" if is_file(word) else word.partition("=")[0] + "="
            portable[word] = flag + file.relative_to(root).as_posix()
    digest = source_hash(digests, [portable.get(word, word) for word in words])
    name = next((Path(word).stem for word in named if is_file(word)), program.name.strip("{}"))
    return _program(name, tuple(words), root, digests, digest)


def _check_program(words: Sequence[str], text: str) -> None:
    program = words[0]
    if program == PYTHON or find_program(program):
        if words[1:] and _is_python(words[1]) and not exists(words[1]) and "=" not in words[1]:
            raise _no_such_file(words[1])
        return
    if is_file(program):
        fix = (
            "make it executable (chmod +x)"
            if has_folder(program)
            else f"write ./{printable(program)}"
        )
        raise InputError(
            f"cannot run {quoted(program)}; {fix}, or give a quoted command that runs it"
        )
    if _is_python(text) and len(words) > 1:
        raise InputError(f"there is no file {quoted(text)} and no program {quoted(program)}")
    if has_folder(program) or Path(program).suffix:
        raise _no_such_file(program)
    if len(words) > 1:
        raise InputError(f"there is no program {quoted(program)} on PATH; install it or fix PATH")
    close = difflib.get_close_matches(program.lower(), BUILT_INS, n=1)
    fix = f"did you mean {close[0]}?" if close else _FORMS
    raise InputError(f"there is no bot, file or program named {quoted(program)}; {fix}")


def _no_such_file(text: str) -> InputError:
    path = Path(text)
    try:
        neighbours = [entry.name for entry in path.parent.iterdir()]
    except OSError:
        neighbours = []
    close = difflib.get_close_matches(path.name, neighbours, n=1, cutoff=0.8)
    fix = f"did you mean {quoted(str(path.parent / close[0]))}?" if close else "check the path"
    return InputError(f"there is no file or folder {quoted(text)}; {fix}")


def _is_python(path: str) -> bool:
    return path.lower().endswith(".py")


def _expand_home(word: str) -> str:
    return str(Path.home() / word[2:]) if word.startswith(("~/", f"~{os.sep}")) else word


def _as_bot_name(name: str) -> str:
    """A file's name as a bot's. The user did not choose it as one, so it is never refused."""
    return printable(name).strip()[:MAX_NAME_LENGTH].strip() or "bot"
