"""A ladder at a glance, and the tables and sentences that the host's commands print."""

from __future__ import annotations

import csv
import io
import sys
import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import httpx
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.ladder.admin import audits
from referee.ladder.advice import command
from referee.ladder.entries.accounts import HOUSE
from referee.ladder.entries.archives import MB
from referee.ladder.ladder import Ladder
from referee.ladder.seasons.finals import Final, label_of
from referee.ladder.seasons.ranks import ranked_first, with_ranks
from referee.ladder.seasons.standings import leaderboard_row, shown_figures
from referee.ladder.settings import Settings
from referee.ladder.state import describe_result, ladder_state
from referee.ladder.status import running_url
from referee.ladder.store import queries
from referee.ladder.store.disk import usage
from referee.ladder.store.tables import Match, MatchState, Owner
from referee.reports.audit import audit_lines
from referee.reports.wording import columns
from referee.spreadsheets import as_text
from referee.text import count_of, printable, shorten

Summary = dict[str, Any]

_WIDTH = 100
_HEALTH_SECONDS = 10


def overview(ladder: Ladder) -> dict[str, Any]:
    """What `referee ladder status --json` prints."""
    told = public_state(ladder, ladder.settings)
    with ladder.db.read() as session:
        season = queries.current_season(session)
        used = usage(session)
        by_state = select(Match.state, func.count()).filter_by(season_id=season.id)
        counts = {row[0]: row[1] for row in session.execute(by_state.group_by(Match.state))}
        return {
            **told,
            "season": season.id,
            "paused": season.paused,
            "entries_close_at": _iso(season.entries_close_at),
            "final_started_at": _iso(season.final_started_at),
            "matches": {str(state): counts.get(state, 0) for state in MatchState},
            "checking": queries.uploads_to_check(session),
            "stored_mb": round(used.records / MB, 1),
            "used_mb": round(used.total / MB, 1),
            "max_mb": ladder.settings.disk.max_mb,
            "bots": with_ranks(
                leaderboard_row(version) | {"reason": version.reason or None}
                for version in queries.leaderboard(session)
            ),
            "owners": _owners(session),
            "audits": audits.overview(session, ladder.folder.root),
        }


def public_state(ladder: Ladder, settings: Settings | None = None) -> Summary:
    """What the pages say. Only a running server knows of its sandbox and its failures."""
    with ladder.db.read() as session:
        state = ladder_state(session, settings=settings)
    told = {"phase": state.phase, "notice": state.sentence, "problem": state.problem or None}
    url = running_url(ladder)
    if url:
        try:
            answer = httpx.get(f"{url}/api/v1/health", timeout=_HEALTH_SECONDS, trust_env=False)
            told = {key: answer.json()[key] for key in told}
        except (httpx.HTTPError, ValueError, KeyError):
            told["problem"] = "The server does not answer."
    return {"url": url or None, **told}


def _owners(session: Session) -> list[dict[str, Any]]:
    invited = select(Owner).where(Owner.name_key != HOUSE).order_by(Owner.name_key)
    return [
        {"name": owner.name, "revoked": owner.token_hash is None}
        for owner in session.scalars(invited)
    ]


def _iso(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def tell(*lines: str) -> None:
    print(*map(printable, lines), sep="\n")


def csv_text(rows: list[list[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def print_csv(rows: list[list[Any]]) -> None:
    sys.stdout.buffer.write(csv_text(rows).encode())  # UTF-8, whatever the locale.
    sys.stdout.flush()


def print_final(final: Final, folder: Path, told: Summary, *, paused: bool) -> None:
    rows = [["#", "Bot", "Owner", "Points", "Wins", "Games", ""]]
    for bot in final.table:
        numbers = (f"{bot[key]:g}" for key in ("points", "wins", "games"))
        rows.append(_row(bot, *numbers, "withdrawn" if bot["withdrawn"] else ""))
    _print_table(rows)
    tell(*final.tie_breaks, *_progress(final, folder, told, paused))


def _progress(final: Final, folder: Path, told: Summary, paused: bool) -> Iterator[str]:
    if final.is_finished:
        yield f"{describe_result(final.winner)} To end the season: {command('archive', folder)}"
        return
    requeue = command("final --requeue", folder)
    yield f"Matches played: {len(final.done)} of {final.scheduled}. Entries are closed."
    if final.void:
        yield f"Void matches: {len(final.void)}. To play them again, with new deals: {requeue}"
    if final.audits:
        left = count_of(len(final.audits), "audit")
        yield f"The result stands once the finalists' games are audited: {left} to go."
    if told["problem"]:
        yield f"The server's log says what fails. To check this host: {command('doctor', folder)}"
    if final.held:
        yield f"Stopped matches: {len(final.held)}. Once the fault is mended: {requeue}"
    if paused:
        yield f"The ladder is paused. To let the final go on: {command('resume', folder)}"
    if not told["url"]:
        yield f"The server is not running. To let the final go on: {command('serve', folder)}"


def print_status(summary: Summary) -> None:
    server = f"The server is at {summary['url']}" if summary["url"] else "The server is not running"
    matches = ", ".join(f"{count:,} {state}" for state, count in summary["matches"].items())
    tell(server, f"Season {summary['season']}. {summary['notice']}")
    if summary["problem"]:
        tell(summary["problem"])
    print(f"Matches: {matches}. {count_of(summary['checking'], 'upload')} to check.")
    games, waiting = count_of(summary["audits"]["games"], "game"), summary["audits"]["waiting"]
    print(f"Audits: {games} done, {waiting:,} waiting.")
    for warning in summary["audits"]["warnings"]:
        print(printable(warning, keep_lines=True))
    print(f"Disk: {summary['used_mb']:,} of {summary['max_mb']:,} MB\n")
    rows = [["#", "Bot", "Owner", "Rating", "Games", ""]]
    for bot in map(shown_figures, ranked_first(summary["bots"])):
        rating = "-" if bot["rating"] is None else f"{bot['rating']:.0f}"
        rows.append(_row(bot, rating, f"{bot['games']:,}", _note(bot)))
    _print_table(rows)
    owners, entered = summary["owners"], {bot["owner"] for bot in summary["bots"]}
    print(f"{count_of(len(owners), 'author')} invited.")
    for title, names in (
        ("With no bot on the ladder", [o["name"] for o in owners if o["name"] not in entered]),
        ("Revoked", [owner["name"] for owner in owners if owner["revoked"]]),
    ):
        if names:
            tell(f"{title}: {', '.join(names)}")


def print_audits(bot: str, found: list[Summary]) -> None:
    blocks = []
    for audit in found:
        lines = audit_lines(audit | {"bot": label_of(audit), "record": "this ladder's matches"})
        if audit["problem"] and not audit["doubt"]:
            lines.append(f"Its latest audit did not clear it: {audit['problem']}.")
        blocks.append("\n".join(map(printable, lines)))
    print("\n\n".join(blocks) or printable(f"No game of {bot} has been audited this season."))


def print_examination(summary: Summary) -> None:
    for section in ("protections", "toolchains", "host"):
        print(section.capitalize())
        width = max(len(check["name"]) for check in summary[section])
        for check in summary[section]:
            mark = "ok" if check["works"] else "FAILED" if check["essential"] else "warning"
            start = f"  {mark:<7}  {check['name']:<{width}}  "
            lines = printable(check["detail"], keep_lines=True).splitlines()
            room = max(_WIDTH - len(start), 40)
            wrapped = (
                part
                for line in lines
                for part in textwrap.wrap(
                    line, room, break_long_words=False, break_on_hyphens=False
                )
            )
            print(start + ("\n" + " " * len(start)).join(wrapped))
        print()
    if summary["takes_uploads"]:
        print("The sandbox works, so uploads are taken.")
    else:
        print("No sandbox works here, so uploads are refused. Mend what FAILED, or start")
        print("the server with --trust-bots if you trust every author.")


def _note(bot: Summary) -> str:
    if bot["state"] == "benched":
        return shorten((bot["reason"] or "benched").partition("\n")[0], 70)
    marks = {"remote": bot["kind"] == "remote", "provisional": bot["provisional"]}
    return ", ".join(mark for mark, applies in marks.items() if applies)


def _row(bot: Summary, *rest: str) -> list[str]:
    return [str(bot["rank"] or ""), label_of(bot), bot["owner"], *rest]


def _print_table(rows: list[list[str]]) -> None:
    """A rank, a bot, its owner, numbers and a note."""
    print(columns(rows, flush_left={1, 2, len(rows[0]) - 1}))
