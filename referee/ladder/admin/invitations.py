"""Inviting authors. Tokens are written out before they are stored, so none can be lost."""

from __future__ import annotations

import json
import os
import shlex
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy.exc import DatabaseError

from referee.errors import InputError, RefereeError
from referee.ladder.admin.commands import opened
from referee.ladder.admin.reports import csv_text
from referee.ladder.entries import accounts
from referee.ladder.entries.roster import Student, read_roster
from referee.ladder.ladder import Ladder
from referee.ladder.status import authors_url
from referee.serving.addresses import is_loopback
from referee.text import count_of, discard, say, some_of

_OWN_COLUMNS = ("name", "url", "token")


def invite(folder: Path, name: str, *, as_json: bool) -> None:
    name, token = accounts.owner_name(name), accounts.new_token()
    with opened(folder, create=True) as ladder:
        with ladder.db.read() as session:
            accounts.invitable(session, name)
        url = authors_url(ladder)
        text = (
            f"Invited {name}. Send them this in private; the token cannot be shown again.\n\n"
            f"  Your token: {token}\n"
            f"  Sign in with it at {url}, or enter a bot with:\n"
            f"  referee submit BOT --url {shlex.quote(url)} --token {token}"
        )
        if as_json:
            text = json.dumps({"name": name, "token": token, "url": url})
        _print(f"{text}\n".encode())
        _store(ladder, {name: token}, None)


def invite_roster(
    folder: Path, file: Path, out: Path | None, name_columns: Sequence[str] = (), *, as_json: bool
) -> None:
    roster = read_roster(file, _OWN_COLUMNS, name_columns)
    with opened(folder, create=True) as ladder:
        with ladder.db.read() as session:
            known = {s.name: accounts.find_owner(session, s.name) for s in roster.students}
        tokens = {name: accounts.new_token() for name, owner in known.items() if owner is None}
        earlier = [name for name, owner in known.items() if owner and owner.token_hash]
        revoked = [name for name, owner in known.items() if owner and not owner.token_hash]
        url = authors_url(ladder)
        new = [student for student in roster.students if student.name in tokens]
        rows = [_invitation(student, url, tokens[student.name]) for student in new]
        if as_json:
            text = json.dumps({"invitations": rows, "left_out": earlier + revoked}) + "\n"
        else:
            headings = list(_invitation(roster.students[0], url, ""))
            text = csv_text([headings, *(list(row.values()) for row in rows)])
        if out is None:
            _print(text.encode())
        else:
            # Without the byte order mark, Excel and Word misread accents.
            _write_private(out, text.encode("utf-8" if as_json else "utf-8-sig"))
        _store(ladder, tokens, out)
    for note in roster.notes:
        say(f"note: {note}")
    if earlier:
        say(
            f"note: left out, as they have a token already: {some_of(earlier, 30)}. If one is a "
            "new student with an earlier one's name, add an initial and run this again."
        )
    if revoked:
        say(f"note: left out, as they were revoked: {some_of(revoked, 30)}. Invite them by name.")
    if tokens and is_loopback(urlsplit(url).hostname or ""):
        say(f"warning: {url} works only on this machine; send the address that students can reach")
    advice = " Send each their row in private; the tokens cannot be shown again." if tokens else ""
    say(f"Invited {count_of(len(tokens), 'student')}.{advice}")


def _invitation(student: Student, url: str, token: str) -> dict[str, str]:
    return {"name": student.name, **student.cells, "url": url, "token": token}


def _print(data: bytes) -> None:
    try:
        while data:  # An unbuffered stream may take only a part.
            data = data[sys.stdout.buffer.write(data) :]
        sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)
        raise RefereeError(f"cannot print tokens: {error.strerror}; nobody was invited") from None


def _write_private(path: Path, data: bytes) -> None:
    try:
        file = open(path, "xb", opener=partial(os.open, mode=0o600))  # noqa: SIM115
    except OSError as error:
        raise InputError(
            f"cannot make {path}: {error.strerror}; nobody was invited, so choose another --out"
        ) from None
    try:
        with file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        path.unlink()
        raise RefereeError(f"cannot write {path}: {error.strerror}; nobody was invited") from None


def _store(ladder: Ladder, tokens: dict[str, str], out: Path | None) -> None:
    try:
        with ladder.db.write() as session:
            for name, token in tokens.items():
                accounts.invite(session, name, token)
    except (InputError, DatabaseError) as error:
        if out:
            out.unlink()
        raise RefereeError(
            f"nobody was invited, and none of these tokens works: {getattr(error, 'orig', error)}. "
            "Run this again"
        ) from None
