"""`referee ladder`. Each command imports its work when it runs, so that `--help` stays quick."""

from __future__ import annotations

import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options as opt
from referee.errors import InputError
from referee.processes.machine import usable_cores

_EXTRA_MODULES = ("alembic", "fastapi", "jinja2", "python_multipart", "sqlalchemy", "uvicorn")
_MOST_FINALISTS = 64

LadderFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The ladder's folder.")]
BotName = Annotated[str, typer.Argument(metavar="BOT", help="A bot's name on the leaderboard.")]

ladder_app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@ladder_app.callback()
def _require_host() -> None:
    """Host a ladder, where uploaded bots play each other and are rated."""
    if sys.platform in ("win32", "darwin"):
        raise InputError("hosting a ladder needs Linux; use a Linux server, a container or WSL")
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
        from referee.ladder.store.database import failures_explained

        with failures_explained(folder):
            run_server(
                folder,
                host=host,
                port=port,
                trust_bots=trust_bots,
                cluster=cluster,
                cores=usable_cores(),
            )
    except KeyboardInterrupt:
        raise typer.Exit(130) from None


@ladder_app.command()
def invite(
    folder: LadderFolder,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="An author's or a team's name.")
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Invite a class list, and print the tokens as CSV."),
    ] = None,
    name_column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADING",
            help="With --roster: the names' column, by heading or number. Repeat it to join two.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="With --roster: a new, private file for the tokens."),
    ] = None,
    as_json: opt.AsJson = False,
) -> None:
    """Make the token with which an author enters bots. Creates DIR on first use.

    A roster is invited whole or not at all. Names that were invited or revoked before are
    listed and left out.
    """
    from referee.ladder.admin import invitations

    if roster is not None and name is None:
        invitations.invite_roster(folder, roster, out, name_column or (), as_json=as_json)
    elif name is not None and roster is None and out is None and not name_column:
        invitations.invite(folder, name, as_json=as_json)
    else:
        raise InputError(
            "give either a NAME, or --roster FILE.csv and perhaps --out or --name-column"
        )


@ladder_app.command()
def status(folder: LadderFolder, as_json: opt.AsJson = False) -> None:
    """Show the server, the season, the bots and their owners."""
    from referee.ladder.admin import commands

    commands.status(folder, as_json=as_json)


@ladder_app.command()
def revoke(
    folder: LadderFolder,
    name: Annotated[str, typer.Argument(metavar="NAME", help="As it was invited.")],
) -> None:
    """End an author's token and sign-ins. Inviting the name again gives a new token.

    Their remote bots' tokens end too, but their uploaded bots play on.
    """
    from referee.ladder.admin import commands

    commands.revoke(folder, name)


@ladder_app.command()
def rename(
    folder: LadderFolder,
    old: Annotated[str, typer.Argument(metavar="OLD", help="An owner's name, or else a bot's.")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    bot: Annotated[
        bool, typer.Option("--bot", help="Rename the bot, where an owner has its name too.")
    ] = False,
) -> None:
    """Change an owner's or a bot's name, in past seasons too. Tokens and results stay.

    Bots that were named after the owner, such as amber-mybot, change with them.
    """
    from referee.ladder.admin import commands

    commands.rename(folder, old, new, is_bot=bot)


@ladder_app.command()
def bench(
    folder: LadderFolder,
    bot: BotName,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="For its owner to read.")],
) -> None:
    """Stop a bot from playing, until you unbench it or its owner enters a new version.

    To keep the author out, revoke their token too.
    """
    from referee.ladder.admin import commands

    commands.bench(folder, bot, reason)


@ladder_app.command()
def unbench(folder: LadderFolder, bot: BotName) -> None:
    """Let a benched bot play again.

    This also works if the ladder benched it as broken and an earlier version took its place.
    If it failed an audit, that is overruled.
    """
    from referee.ladder.admin import commands

    commands.unbench(folder, bot)


@ladder_app.command()
def audit(
    folder: LadderFolder,
    bot: BotName,
    overrule: Annotated[
        bool, typer.Option("--overrule", help="Set the evidence aside, and let the bot play.")
    ] = False,
    as_json: opt.AsJson = False,
) -> None:
    """Show whether a bot has known more than its view, with the evidence.

    After --overrule only its later games can count against it, and a final no longer waits for
    the audit of those that it has played.
    """
    from referee.ladder.admin import commands

    if overrule and as_json:
        raise InputError("--json shows the evidence and --overrule removes it; give one of them")
    if overrule:
        commands.overrule(folder, bot)
    else:
        commands.audit(folder, bot, as_json=as_json)


@ladder_app.command()
def stop(
    folder: LadderFolder,
    match: Annotated[
        int, typer.Argument(metavar="MATCH", min=1, max=10**18, help="Its number on the site.")
    ],
) -> None:
    """End a running or queued match. It counts for nothing."""
    from referee.ladder.admin import commands

    commands.stop(folder, match)


@ladder_app.command()
def pause(folder: LadderFolder) -> None:
    """Start no more matches. Running ones finish, and uploads are still checked."""
    from referee.ladder.admin import commands

    commands.pause(folder)


@ladder_app.command()
def resume(folder: LadderFolder) -> None:
    """Start matches again after a pause."""
    from referee.ladder.admin import commands

    commands.resume(folder)


@ladder_app.command()
def freeze(
    folder: LadderFolder,
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Such as 2031-05-30T17:00; local without an offset."),
    ] = None,
    lift: Annotated[bool, typer.Option("--lift", help="Take entries again.")] = False,
) -> None:
    """Close entries, now or at a deadline. Matches go on.

    If they have closed already, that time stays, unless --at or --lift opens them again.
    """
    from referee.ladder.admin import commands

    commands.freeze(folder, at, lift=lift)


@ladder_app.command()
def final(
    folder: LadderFolder,
    top: Annotated[
        int | None,
        typer.Option(
            min=2, max=_MOST_FINALISTS, metavar="N", help="Start it, with the best N hosted bots."
        ),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(min=1, max=1000, metavar="N", help="In each match, instead of ladder.toml's."),
    ] = None,
    samples: Annotated[bool, typer.Option("--samples", help="Let sample bots qualify.")] = False,
    requeue: Annotated[
        bool, typer.Option("--requeue", help="Retry void or stopped matches, and audits.")
    ] = False,
    as_json: opt.AsJson = False,
) -> None:
    """Show the final's table, or start the final: a round robin that closes entries.

    Remote bots never qualify, and bots without a rated game come last in line.
    """
    from referee.ladder.admin import commands

    commands.final(folder, top, games, samples=samples, requeue=requeue, as_json=as_json)


@ladder_app.command()
def archive(
    folder: LadderFolder,
    name: Annotated[str, typer.Option(metavar="TEXT", help="For the season that ends.")] = "",
    force: Annotated[bool, typer.Option("--force", help="Even if the final is not over.")] = False,
) -> None:
    """End the season and keep its standings. The same bots begin the next one, unrated.

    Unplayed matches are voided. Charts, head-to-head results and scouting start afresh too.
    It cannot be undone, and a season that has had no match is refused.
    """
    from referee.ladder.admin import commands

    commands.archive(folder, name, force=force)


@ladder_app.command()
def export(
    folder: LadderFolder,
    season: Annotated[
        int | None, typer.Option(metavar="N", help="An archived one, instead of the current.")
    ] = None,
) -> None:
    """Print the standings as CSV.

    It is UTF-8, and includes the final's result. A bot without a rated game has no rank and no
    rating. A withdrawn finalist has no final rank, nor has any in a final that was cut short.
    """
    from referee.ladder.admin import commands

    commands.export(folder, season)


@ladder_app.command()
def backup(
    folder: LadderFolder,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A new zip file, or a folder for a dated one.")
    ],
) -> None:
    """Copy the ladder into one file, also while it runs.

    It overwrites nothing, and only you may read the file. What a killed backup left is cleared
    by the next backup to that folder.
    """
    from referee.ladder.admin import commands

    commands.backup(folder, file)


@ladder_app.command()
def restore(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or an empty folder.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Made by referee ladder backup.")],
) -> None:
    """Make a ladder's folder from a backup.

    It restores everything or nothing. Remote bots' unplayed matches are voided, as those bots
    may have seen the deals since.
    """
    from referee.ladder.admin import commands

    commands.restore(folder, file)


@ladder_app.command()
def doctor(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Check this ladder's settings too.")
    ] = None,
    as_json: opt.AsJson = False,
) -> None:
    """Say which protections work on this host. Fails if uploads would be refused.

    It also checks disk and memory, and compares each toolchain's version with what its kit needs.
    """
    from referee.ladder.admin.doctor import examine
    from referee.ladder.admin.reports import print_examination

    summary = examine(folder)
    if as_json:
        print(json.dumps(summary))
    else:
        print_examination(summary)
    raise typer.Exit(0 if summary["takes_uploads"] else 1)
