"""`referee new` and `referee proto`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from referee.errors import InputError
from referee.kits.files import LANGUAGES, PROTO_FILE, kits_root
from referee.processes.system import shell_word
from referee.text import printable, shorten, suggestion


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    lang: Annotated[
        str, typer.Option(metavar="|".join(LANGUAGES), help="Its language.")
    ] = "python",
) -> None:
    """Start a bot: a working starter with its SDK, tests and bot.toml."""
    from referee.bots.spec import BUILT_INS
    from referee.kits.project import create_project

    language = lang.lower()
    if language not in LANGUAGES:
        raise InputError(
            f"there is no kit for {shorten(lang)!r}; {suggestion(language, LANGUAGES)}"
        )
    name = create_project(folder, language)
    typed = str(folder)
    bot = shell_word(f"./{typed}" if typed in BUILT_INS or typed.startswith("-") else typed)
    print(printable(f"Created the bot {name}; {folder / 'README.md'} shows the way. Play it:"))
    print(printable(f"  referee match {bot} mason"))


def proto() -> None:
    """Print the .proto file, for a bot in a language that has no kit."""
    print((kits_root() / PROTO_FILE).read_text(encoding="utf-8"), end="")
