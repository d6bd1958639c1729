"""`BOT@REVISION`: a file or a folder as it was in a git commit."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from referee import git
from referee.bots.checkouts import checked_out
from referee.bots.manifest import MANIFEST
from referee.bots.sources import CODE, INSTALLED, INTERPRETER, is_never_source
from referee.bots.spec import MAX_NAME_LENGTH, BotSpec, Revision
from referee.bots.stamp import read_stamp
from referee.errors import InputError
from referee.files import exists, is_file, is_folder
from referee.text import printable, quoted, some_of

_MAX_LABEL_LENGTH = 32


def split_revision(text: str) -> tuple[str, str] | None:
    """The path and the revision, if the text has that form. Either may itself hold an @."""
    splits = [(text[: at.start()], text[at.end() :]) for at in re.finditer(r"(?<=.)@", text)]
    for path, revision in reversed(splits):
        if exists(path):
            return path, revision
    # The bot has been deleted since. An @ in a folder that is still there is part of its path.
    for path, revision in splits:
        if not ("/" in revision and is_folder(f"{path}@{revision.partition('/')[0]}")):
            return path, revision
    return None


def bot_at(path: str, revision: str, resolve: Callable[[str], BotSpec]) -> BotSpec:
    """The bot that `resolve` finds at the path in a checkout of the revision."""
    try:
        bot = _resolve_at(Path(os.path.realpath(path)), revision, resolve)
    except InputError as error:
        raise InputError(f"{quoted(f'{path}@{revision}')}: {error}") from None
    label = revision[:12] if re.fullmatch(r"[0-9a-f]{40,}", revision) else revision
    suffix = f"@{label[:_MAX_LABEL_LENGTH]}"
    # Without these characters, the name can be typed again in NAME=BOT.
    name = re.sub(r"[/=\s'\"]", "-", bot.name[: MAX_NAME_LENGTH - len(suffix)] + suffix)
    return replace(bot, name=printable(name)[:MAX_NAME_LENGTH])


def _resolve_at(path: Path, revision: str, resolve: Callable[[str], BotSpec]) -> BotSpec:
    repository = git.repository_of(path)
    commit = git.find_commit(repository, revision)
    if commit is None:
        raise InputError(
            f"the repository {quoted(str(repository))} has no revision {quoted(revision)}; "
            "give a commit, a branch or a tag that git log shows"
        )
    if not path.is_relative_to(repository):
        raise InputError(f"it is outside its repository's working tree, {quoted(str(repository))}")
    name = path.relative_to(repository).as_posix()
    if not git.holds(repository, commit, name):
        fix = "check the path, commit it, or give another revision"
        if former := git.former_name(repository, commit, name):
            then = f"{os.path.relpath(repository / former)}@{revision}"
            fix = f"it had another name then, so give {quoted(then)}"
        raise InputError(f"the commit {commit[:12]} has no {quoted(name)}; {fix}")
    taken, gaps = checked_out(repository, commit)
    top = taken.checkout
    place = top / name
    is_project = is_folder(place) or place.name.lower() == MANIFEST
    folder = Path(name) if is_folder(place) else Path(name).parent
    for gap in gaps:
        if gap.name == name or (is_project and Path(gap.name).is_relative_to(folder)):
            raise InputError(f"{quoted(gap.name)} is {gap.reason}")
    if not place.resolve().is_relative_to(top) or not exists(place):
        raise InputError("in that commit it is a link to something that git does not have")
    if is_folder(place) and not is_file(place / MANIFEST):
        raise InputError(
            f"the commit {commit[:12]} has no {quoted(str(folder / MANIFEST))}; "
            "commit it, or give the bot's .py file"
        )
    bot = resolve(str(place))
    return replace(
        bot,
        command=_command_at(taken, bot.command),
        build=bot.build and _command_at(taken, bot.build),
        revision=taken,
        committed_name=bot.name,
        warnings=tuple(_missing_warnings(bot, gaps, repository / folder, top)),
    )


def _command_at(revision: Revision, command: tuple[str, ...]) -> tuple[str, ...]:
    """Full paths into the repository mean the commit's files too, apart from installed tools."""

    def moved(found: re.Match[str]) -> str:
        path = Path(found[0])
        is_tool = INTERPRETER.fullmatch(path.name) or not INSTALLED.isdisjoint(path.parts)
        return found[0] if is_tool else str(revision.counterpart(path))

    inward = re.escape(f"{revision.repository}{os.sep}") + r"[^\s:;'\"]*"
    return tuple(re.sub(inward, moved, word) for word in command)


def _missing_warnings(bot: BotSpec, gaps: list[git.Gap], here: Path, top: Path) -> Iterator[str]:
    """Warnings of what the commit lacks. Lending it today's files would mix two versions."""
    code = b"".join((bot.home / name).read_bytes() for name in bot.files if CODE.fullmatch(name))

    def is_mentioned(name: str) -> bool:
        word = os.fsencode(Path(name).name.removesuffix(".py").lstrip("."))
        return re.search(rb"\b%b\b" % re.escape(word), code) is not None

    for gap in gaps:
        if bot.home.is_relative_to((top / gap.name).parent) and is_mentioned(gap.name):
            raise InputError(f"{quoted(gap.name)} is {gap.reason}")
    yield from (f"its commit lacks {quoted(gap.name)}, {gap.reason}" for gap in gaps[:1])
    made = {each for name in read_stamp(here).made for each in (Path(name), *Path(name).parents)}
    # A lone file shares its folder with anything, so only what it mentions counts.
    if lacking := [
        name
        for name in git.ignored_paths(here)
        if not exists(bot.home / name) and (bot.cwd or is_mentioned(name))
        if (not bot.build and Path(bot.command[0]).is_relative_to(name))
        or not (Path(name) in made or is_never_source(str(Path(name)), here / name))
    ]:
        yield (
            f"git ignores {some_of(lacking)}, so this revision has no copy; if the bot needs "
            "one, commit it, or pass its full path in an option"
        )
