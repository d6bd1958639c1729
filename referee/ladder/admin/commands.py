"""The host's commands. A running server learns of their changes through the database."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy.orm import Session

from referee.errors import InputError
from referee.ladder.admin import audits, renaming, reports, stopping
from referee.ladder.admin.backup import make_backup
from referee.ladder.admin.restore import restore_backup
from referee.ladder.advice import command
from referee.ladder.audits import findings
from referee.ladder.entries import accounts, arrivals, versions
from referee.ladder.ladder import Ladder, open_ladder
from referee.ladder.seasons import finals, lifecycle
from referee.ladder.seasons.deadline import close_entries, parse_deadline
from referee.ladder.seasons.standings import find_season, rounded, standings_rows
from referee.ladder.state import describe_entries
from referee.ladder.store import queries
from referee.ladder.store.database import failures_explained
from referee.ladder.store.tables import Version, VersionState
from referee.text import count_of, printable, quoted, say

MAX_REASON, MAX_SEASON_NAME = 500, 80
_OVERRULED = "The audit of {} is overruled. Only its later games can count against it."


def revoke(folder: Path, name: str) -> None:
    with _writing(folder) as session:
        owner = accounts.revoke(session, printable(name))
    print(
        printable(f"Revoked {owner.name}'s token, sign-ins and remote bots' tokens."),
        "Their uploaded bots play on unless you bench them.",
    )


def rename(folder: Path, old: str, new: str, *, is_bot: bool) -> None:
    with _writing(folder) as session:
        lines = renaming.rename(session, printable(old), new, is_bot=is_bot)
    reports.tell(*lines)


def bench(folder: Path, bot: str, reason: str) -> None:
    reason = _one_line(reason, MAX_REASON, "the reason")
    if not reason:
        raise InputError("give a --reason; the bot's owner will see it")
    with _writing(folder) as session:
        version = _entered(session, bot)
        version.state, version.reason = VersionState.BENCHED, versions.BY_HOST + reason
        finals.keep_result(session)
        advice = stopping.advice_after_bench(session, folder, version)
    reports.tell(f"Benched {version.label}, by {version.bot.owner.name}.", *advice)
    if queries.is_anchor(version):
        say("warning: ratings are measured from it, so they will be less sure")


def unbench(folder: Path, bot: str) -> None:
    with _writing(folder) as session:
        entered = _entered(session, bot)
        if (version := versions.to_unbench(session, entered)) is None:
            raise InputError(f"{quoted(entered.label)} is not benched")
        lines = []
        if findings.has_failed(session, version):
            findings.overrule(session, version)
            lines.append(_OVERRULED.format(version.label))
        lines += _let_play(session, version)
    reports.tell(*lines)


def _let_play(session: Session, version: Version) -> list[str]:
    replaced = versions.activate(session, version)
    instead = f", in place of v{replaced.number}" if replaced else ""
    lines = [f"{version.label} plays again{instead}."]
    if finals.readmit(session, version):
        lines += ["It is back in the final, from which it was withdrawn, so the result may change."]
    if again := finals.requeue_void(session):
        lines += [f"Void matches of the final that are queued again: {again}."]
    finals.keep_result(session)
    return lines


def audit(folder: Path, name: str, *, as_json: bool) -> None:
    with opened(folder) as ladder, ladder.db.read() as session:
        bot = queries.find_bot(session, printable(name))
        found = audits.audits_of(session, bot)
    if as_json:
        print(json.dumps({"versions": found}))
    else:
        reports.print_audits(bot.name, found)


def overrule(folder: Path, name: str) -> None:
    with _writing(folder) as session:
        bot = queries.find_bot(session, printable(name))
        entered = queries.entered_version(session, bot)
        was_benched = entered is not None and entered.reason.startswith(versions.BY_AUDIT)
        lines = [_OVERRULED.format(version.label) for version in audits.overrule(session, bot)]
        if entered and was_benched:
            lines += _let_play(session, entered)
        finals.keep_result(session)
    reports.tell(*lines)


def stop(folder: Path, match: int) -> None:
    with _writing(folder) as session:
        lines = stopping.stop_match(session, folder, match)
    reports.tell(*lines)


def pause(folder: Path) -> None:
    with _writing(folder) as session:
        queries.current_season(session).paused = True
    print("Paused. Running matches will finish, and no other starts until you resume.")


def resume(folder: Path) -> None:
    with _writing(folder) as session:
        queries.current_season(session).paused = False
    print("Resumed.")


def freeze(folder: Path, at: str | None, *, lift: bool) -> None:
    if lift and at is not None:
        raise InputError("--at sets a deadline and --lift removes it; give one of them")
    deadline = None if at is None else parse_deadline(at)
    with _writing(folder) as session:
        season = queries.current_season(session)
        if not (lift or deadline):
            close_entries(season)
        elif season.final_started_at is None:
            season.entries_close_at = deadline
        else:
            raise InputError("the final has begun, so entries stay closed until the next season")
    print(describe_entries(season.entries_close_at, is_open=bool(lift or deadline)))


def final(
    folder: Path, top: int | None, games: int | None, *, samples: bool, requeue: bool, as_json: bool
) -> None:
    if top is None and (games or samples):
        raise InputError("--games and --samples are for starting a final; add --top N")
    with opened(folder) as ladder:
        try:
            if top is not None:
                _start_final(ladder, top, games or ladder.settings.matches.games, samples)
            with ladder.db.write() as session:
                season = queries.current_season(session)
                if season.final_started_at is None:
                    raise InputError(f"season {season.id} has had no final; --top N starts it")
                if requeue:
                    finals.requeue_void(session)
                    for match in finals.held_matches(session):
                        match.note, match.attempts = "", 0
                    findings.requeue_failed(session)
                state = finals.read_final(session, season)
                warnings = audits.warnings(session, folder, state)
        finally:  # It may be why the uploads that hold up the start are not checked.
            told = reports.public_state(ladder)
            if told["problem"]:
                say(f"warning: {told['problem']}")
    for warning in warnings:
        say(f"warning: {warning}")
    summary = {
        "finished": state.is_finished,
        "paused": season.paused,
        "problem": told["problem"],
        "matches": {key: len(getattr(state, key)) for key in ("done", "waiting", "void")},
        "audits": len(state.audits),
        "bots": state.table,
    }
    if as_json:
        print(json.dumps(summary))
    else:
        reports.print_final(state, folder, told, paused=season.paused)


def _start_final(ladder: Ladder, top: int, games: int, samples: bool) -> None:
    if games % 2:
        games += 1
        say(f"note: games come in pairs, so a match has {games}")
    with ladder.db.write() as session:
        arrivals.check_none_under_way(ladder, session)
        finals.start_final(session, top, games, samples=samples)


def archive(folder: Path, name: str, *, force: bool) -> None:
    name = _one_line(name, MAX_SEASON_NAME, "the season's name")
    with opened(folder) as ladder:
        ended = lifecycle.archive_season(ladder, name, force=force)
        with ladder.db.read() as session:
            season = queries.current_season(session)
    export = command(f"export --season {ended.id}", folder)
    reports.tell(f"Archived season {ended.id}. For its standings: {export}")
    paused = " It is paused until you resume." if season.paused else ""
    print(f"Season {season.id} has begun, and entries are open.{paused}")


def export(folder: Path, season: int | None) -> None:
    with opened(folder) as ladder, ladder.db.read() as session:
        rows = standings_rows(session, find_season(session, season))
    reports.print_csv(rows)


def status(folder: Path, *, as_json: bool) -> None:
    with opened(folder) as ladder:
        summary = reports.overview(ladder)
    if as_json:
        print(json.dumps(summary | {"bots": [*map(rounded, summary["bots"])]}))
    else:
        reports.print_status(summary)


def backup(folder: Path, file: Path) -> None:
    with opened(folder) as ladder:
        made = make_backup(ladder, file)
    for version in made.lost_sources:
        say(f"warning: {ladder.folder.source(version)} is missing, so the backup lacks it too")
    contents = f"{count_of(made.versions, 'version')} and {count_of(made.records, 'record')}"
    reports.tell(f"Backed up {contents} to {made.path}")
    print("Keep it private: it holds the authors' code and the keys of unplayed matches.")


def restore(folder: Path, file: Path) -> None:
    restore_backup(file, folder)
    reports.tell(f"Restored. Start it with: {command('serve', folder)}")


@contextmanager
def opened(folder: Path, *, create: bool = False) -> Iterator[Ladder]:
    with failures_explained(folder):
        ladder = open_ladder(folder, create=create, needs_settings=False)
        with closing(ladder.db):
            yield ladder


@contextmanager
def _writing(folder: Path) -> Iterator[Session]:
    with opened(folder) as ladder, ladder.db.write() as session:
        yield session


def _entered(session: Session, name: str) -> Version:
    bot = queries.find_bot(session, printable(name))
    version = queries.entered_version(session, bot)
    if version is None:
        raise InputError(
            f"{quoted(bot.name)} has no version on the ladder: "
            "it is retired, or has not passed its check"
        )
    return version


def _one_line(text: str, limit: int, what: str) -> str:
    if len(text) > limit:
        raise InputError(f"{what} is longer than the limit of {limit} characters")
    return printable(" ".join(text.split()))
