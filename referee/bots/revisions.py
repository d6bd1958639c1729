"""`BOT@REVISION`: a file or a folder as it was in a git commit."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from referee.bots import git
from referee.bots.checkouts import checked_out
from referee.bots.manifest import MANIFEST
from referee.bots.sources import exists, is_file, is_folder, is_never_source
from referee.bots.spec import MAX_NAME_LENGTH, BotSpec, quoted
from referee.bots.stamp import read_stamp
from referee.errors import InputError
from referee.text import printable, some_of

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
        bot = _find(Path(os.path.realpath(path)), revision, resolve)
    except InputError as error:
        raise InputError(f"{quoted(f'{path}@{revision}')}: {error}") from None
    label = revision[:12] if re.fullmatch(r"[0-9a-f]{40,}", revision) else revision
    suffix = f"@{label[:_MAX_LABEL_LENGTH]}"
    # Without these characters, the name can be typed again in NAME=BOT.
    name = re.sub(r"[/=\s'\"]", "-", bot.name[: MAX_NAME_LENGTH - len(suffix)] + suffix)
    return replace(bot, name=printable(name)[:MAX_NAME_LENGTH])


def _find(path: Path, revision: str, resolve: Callable[[str], BotSpec]) -> BotSpec:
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
        raise InputError(
            f"the commit {commit[:12]} has no {quoted(name)}; "
            "check the path, commit it, or give another revision"
        )

    def read(top: Path, gaps: list[git.Gap]) -> BotSpec:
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
        notes = [f"its commit lacks {quoted(gap.name)}, {gap.reason}" for gap in gaps[:1]]
        if lacking := _left_behind(bot, repository, folder, top):
            notes.append(
                f"git ignores {some_of(lacking)}, so this revision has no copy; if the bot needs "
                "one, commit it, or pass its full path in an option"
            )
        return replace(bot, warnings=tuple(notes))

    return checked_out(repository, commit, name, read)


def _left_behind(bot: BotSpec, repository: Path, folder: Path, top: Path) -> list[str]:
    """Ignored files that the bot may need. Lending it today's could mix two versions."""
    here = repository / folder
    ignored = [
        name
        for name in git.ignored_paths(repository, folder.as_posix())
        if not exists(top / folder / name)
    ]
    if bot.cwd is None:
        # A lone file shares its folder with anything, so only what it mentions counts.
        scripts = (top / folder / name for name in bot.files if name.lower().endswith(".py"))
        code = b"".join(script.read_bytes() for script in scripts if is_file(script))
        ignored = [
            name
            for name in ignored
            if re.search(rb"\b%b\b" % re.escape(os.fsencode(_mention(name))), code)
        ]
    made = {
        str(each) for name in read_stamp(here).made for each in (Path(name), *Path(name).parents)
    }
    program = Path(bot.command[0])
    return [
        name
        for name in ignored
        if (not bot.build and program.is_relative_to(name))
        or not (str(Path(name)) in made or is_never_source(str(Path(name)), here / name))
    ]


def _mention(name: str) -> str:
    return Path(name).name.removesuffix(".py").lstrip(".")
