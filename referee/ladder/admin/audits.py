"""What the host sees of audits, and overruling one."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.errors import InputError
from referee.ladder.advice import command
from referee.ladder.audits import findings
from referee.ladder.seasons.finals import Final, read_final
from referee.ladder.store import queries
from referee.ladder.store.tables import Audit, Bot, BotKind, Job, Version, VersionState
from referee.text import printable, quoted

Summary = dict[str, Any]


def overview(session: Session, folder: Path) -> Summary:
    audits = session.scalars(select(Audit).order_by(Audit.version_id)).all()
    final = read_final(session, queries.current_season(session))
    return {
        "games": sum(audit.evidence["games"] for audit in audits),
        "waiting": session.scalar(select(func.count(Job.id)).where(queries.IS_AUDIT_DUE)),
        "warnings": warnings(session, folder, final),
    }


def warnings(session: Session, folder: Path, final: Final) -> list[str]:
    """A failed audit stays here whatever its owner enters next, until it is overruled."""
    flagged = select(Audit).where(Audit.has_failed | (Audit.problem != ""))
    lines = []
    for audit in session.scalars(flagged.order_by(Audit.version_id)).all():
        version, owner = audit.version, audit.version.bot.owner
        if audit.has_failed:
            active = select(Version).filter_by(state=VersionState.ACTIVE).join(Bot)
            playing = session.scalars(active.where(Bot.owner_id == owner.id))
            labels = ", ".join(each.label for each in playing)
            now = f", and its owner has {labels} in play" if labels else ""
            lines.append(
                f"{version.label}, by {owner.name}, failed an audit{now}. "
                f"For the evidence: {command('audit', folder, version.bot.name)}"
            )
        elif version.state is VersionState.ACTIVE and version not in final.uncleared:
            lines.append(f"An audit did not clear {version.label}: {audit.problem}.")
    for versions in findings.failing_together(session):
        last, numbers = versions[-1], ", ".join(f"v{each.number}" for each in versions)
        lines.append(
            f"Taken together, {numbers} of {last.bot.name}, by {last.bot.owner.name}, gained by "
            "hidden information. That does not say which did, so none is benched. "
            f"For the evidence: {command('audit', folder, last.bot.name)}"
        )
    for version in final.uncleared:
        reason = next(j.reason for j in final.audits if j.version is version and j.reason)
        name, bench = version.bot.name, "bench --reason 'Its audit did not clear it'"
        lines.append(
            f"The final waits for you, as an audit did not clear {version.label}: "
            f"{printable(reason)}.\n"
            f"  To try again: {command('final --requeue', folder)}\n"
            f"  To withdraw it: {command(bench, folder, name)}\n"
            f"  To let it pass: {command('audit --overrule', folder, name)}"
        )
    return lines


def audits_of(session: Session, bot: Bot) -> list[Summary]:
    if bot.kind is not BotKind.HOSTED:
        raise InputError(f"{quoted(bot.name)} is a {bot.kind} bot, and those are not audited")
    audits = select(Audit).join(Version).where(Version.bot_id == bot.id).order_by(Version.number)
    return [audit.version.names() | findings.summary_of(audit) for audit in session.scalars(audits)]


def overrule(session: Session, bot: Bot) -> list[Version]:
    """The bot's versions that had failed, were in doubt, or kept the final waiting."""
    flagged = (each["id"] for each in audits_of(session, bot) if each["verdict"] or each["problem"])
    owed = read_final(session, queries.current_season(session)).audits
    ids = {*flagged, *(job.version_id for job in owed if job.version.bot_id == bot.id)}
    together = (each for group in findings.failing_together(session) for each in group)
    ids.update(each.id for each in together if each.bot_id == bot.id)
    if not ids:
        raise InputError(f"no audit stands against {quoted(bot.name)}, and no final waits for one")
    versions = [session.get_one(Version, id) for id in sorted(ids)]
    for version in versions:
        findings.overrule(session, version)
    return versions
