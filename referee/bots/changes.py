"""Which of a bot's files differ from those that a record was begun with."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, replace

from referee.bots.manifest import MANIFEST, read_manifest
from referee.bots.sources import ignore_patterns
from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.text import printable, some_of

MAX_LISTING_BYTES = 256 * 1024

_DIGEST_LENGTH = 16
_MOST_PATTERNS = 10
_CODE = re.compile(r".*\.(py|[cm]?[jt]s|go|rs|java|c|cc|cpp|h|hpp|sh)", re.IGNORECASE)


def file_listing(bot: BotSpec) -> dict[str, str]:
    """A short digest of each source, for a record; nothing if that would be too long."""
    listing = _listing(bot)
    return listing if len(json.dumps(listing)) <= MAX_LISTING_BYTES else {}


def despite_changes(bot: BotSpec, recorded: Mapping[str, str], record: str) -> BotSpec:
    """A bot whose hash has changed, if that is only for files which it now ignores."""
    refusal = f"{bot.name} has changed since {record} was begun"
    current = _listing(bot) if recorded else {}
    changed = sorted(
        name for name in {*recorded, *current} if recorded.get(name) != current.get(name)
    )
    folder = bot.cwd if MANIFEST in recorded else None
    if folder:
        ignored = ignore_patterns(folder, read_manifest(folder / MANIFEST).ignore)
        excused = [name for name in changed if name not in current and ignored.match_file(name)]
        if changed == excused:
            note = (
                f"{some_of(excused)} may have changed since {record} was begun, but it ignores that"
            )
            return replace(bot, warnings=(*bot.warnings, note)) if excused else bot
        changed = sorted(set(changed) - set(excused))
    if not changed:
        raise InputError(f"{refusal}; restore it, or start a new record")
    fix = "restore it, or start a new record"
    if folder and not any(name == MANIFEST or _CODE.fullmatch(name) for name in changed):
        patterns = ["/" + re.sub(r"([\\*?\[]| $)", r"\\\1", name) for name in changed]
        listed = json.dumps(patterns, ensure_ascii=False)
        listed = printable(listed) if len(patterns) <= _MOST_PATTERNS else "[PATTERN, ...]"
        fix = (
            f"if the bot itself writes there, add ignore = {listed} at the top of its {MANIFEST}, "
            f"or to the list that it has, and resume again; otherwise {fix}"
        )
    raise InputError(f"{refusal}, in {some_of(changed)}; {fix}")


def _listing(bot: BotSpec) -> dict[str, str]:
    digests = dict(bot.digests)
    if bot.cwd and MANIFEST in digests:
        # Adding to ignore must not count as a change itself.
        settings = asdict(replace(read_manifest(bot.cwd / MANIFEST), ignore=()))
        in_use = {key: value for key, value in settings.items() if value}
        text = json.dumps(in_use, sort_keys=True, default=str)
        digests[MANIFEST] = hashlib.sha256(text.encode()).hexdigest()
    return {
        name.encode(errors="replace").decode(): digest[:_DIGEST_LENGTH]
        for name, digest in digests.items()
    }
