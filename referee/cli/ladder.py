"""`referee ladder`, with `serve` and `invite`."""

from __future__ import annotations

import importlib.util
import json
import os
import shlex
from typing import Annotated

import typer

from referee.cli import options as opt
from referee.cli.ladder_host import COMMANDS, LadderFolder
from referee.errors import InputError

_EXTRA_MODULES = (
    "alembic",
    "fastapi",
    "jinja2",
    "pydantic",
    "python_multipart",
    "sqlalchemy",
    "uvicorn",
)

ladder_app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@ladder_app.callback()
def _require_extra() -> None:
    """Host a ladder, where uploaded bots play each other and are rated."""
    for module in _EXTRA_MODULES:
        if importlib.util.find_spec(module) is None:
            raise InputError(
                f"a ladder needs {module}, which is not installed; install the referee with its "
                "[ladder] extra: pip install '.[ladder]' in the project's folder"
            )


@ladder_app.command()
def serve(
    folder: LadderFolder,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="P", help="Instead of ladder.toml's; 0 takes a free one."
        ),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="H", help="The address to listen on, instead of ladder.toml's."),
    ] = None,
    trust_bots: Annotated[
        bool,
        typer.Option(
            "--trust-bots", help="Where no sandbox works, run uploaded bots with all your rights."
        ),
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler."),
    ] = None,
) -> None:
    """Run the web site and play matches until stopped. Creates DIR on first use."""
    # A refit would otherwise spread over the cores on which bots are being timed.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from referee.ladder.server import run_server

        run_server(
            folder,
            host=host,
            port=port,
            trust_bots=trust_bots,
            cluster=cluster,
            cores=opt.usable_cores(),
        )
    except KeyboardInterrupt:
        raise typer.Exit(130) from None


@ladder_app.command()
def invite(
    folder: LadderFolder,
    name: Annotated[str, typer.Argument(metavar="NAME", help="An author's or a team's name.")],
    as_json: opt.AsJson = False,
) -> None:
    """Make the token with which an author enters bots. Creates DIR on first use."""
    from referee.ladder.entries import accounts
    from referee.ladder.entries.accounts import checked_name
    from referee.ladder.ladder import open_ladder
    from referee.ladder.status import authors_url

    name = checked_name(name, "an owner")
    ladder = open_ladder(folder, create=True)
    with ladder.db.write() as session:
        token = accounts.invite(session, name)
    url = authors_url(ladder)
    if as_json:
        print(json.dumps({"name": name, "token": token, "url": url}))
        return
    print(
        f"Invited {name}. Send them this in private; the token cannot be shown again.\n\n"
        f"  Your token: {token}\n"
        f"  Sign in with it at {url}, or enter a bot with:\n"
        f"  referee submit BOT --url {shlex.quote(url)} --token {token}"
    )


for command in COMMANDS:
    ladder_app.command()(command)
