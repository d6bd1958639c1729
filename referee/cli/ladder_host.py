"""The host's commands. They work whether or not the ladder's server is running."""

from __future__ import annotations

import json
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options as opt
from referee.errors import InputError, RefereeError
from referee.text import count_of, printable

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from referee.ladder.ladder import Ladder

_MOST_FINALISTS = 64

LadderFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The ladder's folder.")]
BotName = Annotated[str, typer.Argument(metavar="BOT", help="A bot's name on the leaderboard.")]


@contextmanager
def _opened(folder: Path) -> Iterator[Ladder]:
    from sqlalchemy.exc import DatabaseError

    from referee.ladder.ladder import open_ladder

    try:
        ladder = open_ladder(folder)
        with closing(ladder.db):
            yield ladder
    except DatabaseError as error:
        raise RefereeError(f"cannot use the database in {folder}: {error.orig}") from None


@contextmanager
def _writing(folder: Path) -> Iterator[Session]:
    with _opened(folder) as ladder, ladder.db.write() as session:
        yield session


def revoke(
    folder: LadderFolder,
    name: Annotated[str, typer.Argument(metavar="NAME", help="As it was invited.")],
) -> None:
    """End an author's token and sign-ins. Inviting the name again gives a new token."""
    from referee.ladder.entries import accounts

    with _writing(folder) as session:
        owner = accounts.revoke(session, printable(name))
    print(
        printable(f"Revoked {owner.name}'s token, sign-ins and remote bots' tokens."),
        "Their uploaded bots play on unless you bench them.",
    )


def bench(
    folder: LadderFolder,
    bot: BotName,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="For its owner to read.")],
) -> None:
    """Stop a bot from playing, until you unbench it or its owner enters a new version."""
    from referee.ladder.seasons import lifecycle
    from referee.ladder.store import queries

    with _writing(folder) as session:
        version = lifecycle.bench(session, bot, reason)
    print(printable(f"Benched {version.label}, by {version.bot.owner.name}."))
    if queries.is_anchor(version):
        print("warning: ratings are measured from it, so they will be less sure", file=sys.stderr)


def unbench(folder: LadderFolder, bot: BotName) -> None:
    """Let a benched bot play again."""
    from referee.ladder.seasons import finals, lifecycle

    with _writing(folder) as session:
        version = lifecycle.unbench(session, bot)
        again = finals.requeue_void(session)
    print(printable(f"{version.label} plays again."))
    if again:
        print(f"Void matches of the final that are queued again: {again}.")


def pause(folder: LadderFolder) -> None:
    """Start no more matches. The site stays up, and uploads are still checked."""
    from referee.ladder.store.queries import current_season

    with _writing(folder) as session:
        current_season(session).paused = True
    print("Paused. Running matches will finish, and no other starts until you resume.")


def resume(folder: LadderFolder) -> None:
    """Start matches again after a pause."""
    from referee.ladder.store.queries import current_season

    with _writing(folder) as session:
        current_season(session).paused = False
    print("Resumed.")


def freeze(
    folder: LadderFolder,
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Such as 2031-05-30T17:00; local without an offset."),
    ] = None,
    lift: Annotated[bool, typer.Option("--lift", help="Take entries again.")] = False,
) -> None:
    """Close entries, now or at a deadline. Matches go on."""
    from referee.cli.ladder_host_report import describe_entries
    from referee.ladder.seasons import lifecycle

    if lift and at is not None:
        raise InputError("--at sets a deadline and --lift removes it; give one of them")
    deadline = None if lift else time.time() if at is None else lifecycle.parse_deadline(at)
    with _writing(folder) as session:
        lifecycle.set_deadline(session, deadline)
    print(describe_entries(deadline))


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
        bool, typer.Option("--requeue", help="Queue its void matches again, with new deals.")
    ] = False,
    as_json: opt.AsJson = False,
) -> None:
    """Show the final's table, or start the final: a round robin that closes entries."""
    from referee.cli.ladder_host_report import print_final
    from referee.ladder.seasons import finals
    from referee.ladder.store import queries

    if top is None and (games or samples):
        raise InputError("--games and --samples are for starting a final; add --top N")
    with _opened(folder) as ladder, ladder.db.write() as session:
        season = queries.current_season(session)
        if top is not None:
            games = games or ladder.settings.matches.games
            if games % 2:
                games += 1
                print(f"note: games come in pairs, so a match has {games}", file=sys.stderr)
            finals.start_final(session, top, games, samples=samples)
        elif season.final_started_at is None:
            raise InputError(f"season {season.id} has had no final; --top N starts it")
        if requeue:
            finals.requeue_void(session)
        state = finals.read_final(session, season)
        summary = {
            "finished": state.is_finished,
            "paused": season.paused,
            "matches": {key: len(getattr(state, key)) for key in ("done", "waiting", "void")},
            "bots": finals.final_table(session, season),
        }
    if as_json:
        print(json.dumps(summary))
    else:
        print_final(summary)


def archive(
    folder: LadderFolder,
    name: Annotated[str, typer.Option(metavar="TEXT", help="For the season that ends.")] = "",
    force: Annotated[bool, typer.Option("--force", help="Even if the final is not over.")] = False,
) -> None:
    """End the season and keep its standings. The same bots begin the next one, unrated."""
    from referee.ladder.seasons import lifecycle
    from referee.ladder.store import queries

    with _opened(folder) as ladder:
        ended = lifecycle.archive_season(ladder, name, force=force)
        with ladder.db.read() as session:
            season = queries.current_season(session)
    print(
        f"Archived season {ended.id}; referee ladder export --season {ended.id} has its standings."
    )
    paused = " It is paused until you resume." if season.paused else ""
    print(f"Season {season.id} has begun, and entries are open.{paused}")


def export(
    folder: LadderFolder,
    season: Annotated[
        int | None, typer.Option(metavar="N", help="An archived one, instead of the current.")
    ] = None,
) -> None:
    """Print the standings as CSV."""
    from referee.cli.ladder_host_report import print_csv
    from referee.ladder.seasons.standings import find_season, standings_of, standings_rows

    with _opened(folder) as ladder, ladder.db.read() as session:
        standings = standings_of(session, find_season(session, season))
    print_csv(standings_rows(standings))


def status(folder: LadderFolder, as_json: opt.AsJson = False) -> None:
    """Show the server, the season, the bots and their owners."""
    from referee.cli.ladder_host_report import print_status
    from referee.ladder.admin.reports import overview

    with _opened(folder) as ladder:
        summary = overview(ladder)
    if as_json:
        print(json.dumps(summary))
    else:
        print_status(summary)


def backup(
    folder: LadderFolder,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A new zip file, or a folder for a dated one.")
    ],
) -> None:
    """Copy the ladder into one file, also while it runs."""
    from referee.ladder.admin.backup import make_backup

    with _opened(folder) as ladder:
        made = make_backup(ladder, file)
    for version in made.lost_sources:
        missing = printable(str(ladder.folder.source(version)))
        print(f"warning: {missing} is missing, so the backup lacks it too", file=sys.stderr)
    contents = f"{count_of(made.versions, 'version')} and {count_of(made.records, 'record')}"
    print(printable(f"Backed up {contents} to {made.path}"))
    print("Keep it private: it holds the authors' code and the keys of unplayed matches.")


def restore(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or an empty folder.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Made by referee ladder backup.")],
) -> None:
    """Make a ladder's folder from a backup."""
    from referee.ladder.admin.restore import restore_backup

    restore_backup(file, folder)
    print(printable(f"Restored. Start it with: referee ladder serve {shlex.quote(str(folder))}"))


def doctor(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Check this ladder's settings too.")
    ] = None,
    as_json: opt.AsJson = False,
) -> None:
    """Say which protections work on this host. Fails if uploads would be refused."""
    from referee.cli.ladder_host_report import print_examination
    from referee.ladder.admin.doctor import examine

    summary = examine(folder)
    if as_json:
        print(json.dumps(summary))
    else:
        print_examination(summary)
    raise typer.Exit(0 if summary["takes_uploads"] else 1)


COMMANDS = (
    status,
    revoke,
    bench,
    unbench,
    pause,
    resume,
    freeze,
    final,
    archive,
    export,
    backup,
    restore,
    doctor,
)
