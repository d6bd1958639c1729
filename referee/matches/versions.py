"""Keeping a header true to the versions of the bots that play."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, replace

from referee.bots.cache import is_output
from referee.bots.data import digest_data
from referee.bots.manifest import MANIFEST, read_manifest
from referee.bots.ready import loaded_by
from referee.bots.sources import CODE, covering, folders_of, source_hash
from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.records.header import BotEntry, Header
from referee.text import printable, some_of

MAX_LISTING_BYTES = 256 * 1024

_DIGEST_LENGTH = 16
_MOST_PATTERNS = 10


def entry_of(bot: BotSpec) -> BotEntry:
    return BotEntry(
        bot.name,
        list(bot.command),
        bot.options,
        bot.version,
        commit=bot.revision.commit if bot.revision else "",
        files={} if bot.revision else _file_listing(bot),
        data=bot.data,
        source_hash=bot.hash if bot.data else "",
    )


def as_recorded(bot: BotSpec, entry: BotEntry, record: str) -> BotSpec:
    """The bot, if it is the version that the record was begun with."""
    # Equal hashes are not enough: a build may use any file of its commit.
    if entry.commit and entry.commit != (bot.revision and bot.revision.commit):
        raise InputError(
            f"{record} was begun with {bot.name} at another commit; "
            f"give it as {bot.name}=PATH@{printable(entry.commit)}"
        )
    sources = entry.source_hash or entry.hash
    if sources != bot.hash and (entry.data is not None or sources != _hash_without_data(bot)):
        bot = _if_only_ignored_changed(bot, entry.files, record)
    data = {} if entry.data is None else dict.fromkeys(bot.data, "") | entry.data
    _require_data(bot, data | entry.loaded, record)
    return bot


def when_built(header: Header, bots: Mapping[str, BotSpec], record: str | None) -> Header:
    """The header for bots that were hashed again after their builds. `record` has results."""
    entries = []
    for entry in header.bots:
        if (bot := bots.get(entry.name)) and bot.build and bot.version != entry.hash:
            if record:
                as_recorded(bot, entry, record)
            else:
                entry = entry_of(bot)
        entries.append(entry)
    return replace(header, bots=tuple(entries))


def as_played(header: Header, bots: Mapping[str, BotSpec]) -> Header:
    """The header with what the bots have read. Raises unless each is still one version."""
    loaded = loaded_by(bots.values())
    entries = []
    for entry in header.bots:
        if entry.name in loaded:
            unhashed = bots[entry.name].data if entry.data is None else {}
            files = entry.loaded | unhashed | loaded[entry.name]
            kept = {name: digest for name, digest in files.items() if digest}
            entry = entry if kept == entry.loaded else replace(entry, loaded=kept)
        entries.append(entry)
    return header if tuple(entries) == header.bots else replace(header, bots=tuple(entries))


def _file_listing(bot: BotSpec) -> dict[str, str]:
    """A short digest of each source, for a record; nothing if that would be too long."""
    listing = _listing(bot)
    return listing if len(json.dumps(listing)) <= MAX_LISTING_BYTES else {}


def _if_only_ignored_changed(bot: BotSpec, recorded: Mapping[str, str], record: str) -> BotSpec:
    """A bot whose hash has changed, if that is only for files which it now ignores."""
    refusal = f"{bot.name} has changed since {record} was begun"
    current = _listing(bot) if recorded else {}
    changed = sorted(
        name for name in {*recorded, *current} if recorded.get(name) != current.get(name)
    )
    folder = bot.cwd if MANIFEST in recorded else None
    if folder:
        is_ignored = covering(folder / MANIFEST, read_manifest(folder / MANIFEST).ignore)
        excused = list(filter(is_ignored, changed))
        if changed == excused:
            note = (
                f"{some_of(excused)} may have changed since {record} was begun, but it ignores that"
            )
            return replace(bot, warnings=(*bot.warnings, note)) if excused else bot
        changed = sorted(set(changed) - set(excused))
    if not changed:
        raise InputError(f"{refusal}; restore it, or start a new record")
    fix = "restore it, or start a new record"
    if folder and not any(name == MANIFEST or CODE.fullmatch(name) for name in changed):
        patterns = ["/" + re.sub(r"([\\*?\[]| $)", r"\\\1", name) for name in changed]
        listed = json.dumps(patterns, ensure_ascii=False)
        listed = printable(listed) if len(patterns) <= _MOST_PATTERNS else "[PATTERN, ...]"
        fix = (
            f"if the bot itself writes there, add ignore = {listed} at the top of its {MANIFEST}, "
            f"or to the list that it has, and resume again; otherwise {fix}"
        )
    raise InputError(f"{refusal}, in {some_of(changed)}; {fix}")


def _require_data(bot: BotSpec, recorded: Mapping[str, str], record: str) -> None:
    """Raises unless these files have the recorded digests, or the bot itself has written them."""
    changed = [
        name
        for name, digest in sorted(recorded.items())
        if digest != (bot.data.get(name) or digest_data(bot.home / name))
        and not is_output(bot.home / name)
    ]
    if changed:
        raise InputError(
            f"{bot.name} has changed since {record} was begun, in {some_of(changed)}; "
            "restore it, or start a new record"
        )


def _hash_without_data(bot: BotSpec) -> str:
    """The bot's hash in a record with no `data`, where `!` kept nothing of a matching folder."""
    from pathspec import GitIgnoreSpec

    lines = read_manifest(bot.cwd / MANIFEST).ignore if bot.cwd else ()
    matches = GitIgnoreSpec.from_lines(re.sub(r"^\./", "/", line) for line in lines).match_file
    lost = {x for x in bot.files if any(matches(f"{folder}/") for folder in folders_of(x))}
    return (
        source_hash({k: v for k, v in bot.digests.items() if k not in lost}) if lost else bot.hash
    )


def _listing(bot: BotSpec) -> dict[str, str]:
    digests = dict(bot.digests)
    if bot.cwd and MANIFEST in digests:
        # Adding to ignore must not count as a change itself.
        settings = asdict(replace(read_manifest(bot.cwd / MANIFEST), ignore=()))
        in_use = {key: value for key, value in settings.items() if value}
        if in_use.get("stdio", {}).get("ids") is False:  # Released records are without the key.
            del in_use["stdio"]["ids"]
        text = json.dumps(in_use, sort_keys=True, default=str)
        digests[MANIFEST] = hashlib.sha256(text.encode()).hexdigest()
    return {
        name.encode(errors="replace").decode(): digest[:_DIGEST_LENGTH]
        for name, digest in digests.items()
    }
