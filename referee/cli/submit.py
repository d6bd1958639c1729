"""`referee submit`."""

from __future__ import annotations

from typing import Annotated

import typer

from referee.cli import options as opt
from referee.errors import InputError

# Not SPADES_TOKEN: that one is a bot's, and this one can replace every bot of its owner.
TOKEN_VARIABLE = "SPADES_LADDER_TOKEN"
URL_VARIABLE = "SPADES_LADDER_URL"


def submit(
    bot: Annotated[
        str,
        typer.Argument(
            metavar="BOT", help="A .py file or a folder with a bot.toml; with --remote, a name."
        ),
    ],
    url: Annotated[
        str, typer.Option("--url", metavar="URL", envvar=URL_VARIABLE, help="The ladder's address.")
    ],
    token: Annotated[
        str,
        typer.Option(
            "--token",
            metavar="TOKEN",
            envvar=TOKEN_VARIABLE,
            help="From your invitation. The variable keeps it out of the list of processes.",
        ),
    ],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Its name on the ladder, if not its own."),
    ] = None,
    no_wait: Annotated[
        bool, typer.Option("--no-wait", help="Do not wait for the ladder's check.")
    ] = False,
    remote: Annotated[
        bool, typer.Option("--remote", help="Register a bot that you run yourself; send no code.")
    ] = False,
    allow_http: Annotated[
        bool,
        typer.Option("--allow-http", help="Send the token over plain http to another machine."),
    ] = False,
    as_json: opt.AsJson = False,
) -> None:
    """Enter a bot, or a new version of it, on a ladder.

    Exits with 0 if the version is active (or pending, with --no-wait), with 2 if the token, the
    name or the files are refused, and otherwise with 1.
    """
    from referee.submit.client import LadderClient
    from referee.submit.entering import enter

    if remote and name is not None:
        raise InputError("with --remote, BOT is the name; leave out --name")
    client = LadderClient(url, token, allow_http=allow_http)
    try:
        accepted = enter(client, bot, name, remote=remote, wait=not no_wait, as_json=as_json)
    except KeyboardInterrupt:
        raise typer.Exit(130) from None
    raise typer.Exit(0 if accepted else 1)
