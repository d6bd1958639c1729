"""The host's commands, run in this process to spare the start-up, and ladders with a past."""

import json
from pathlib import Path

from sqlalchemy import select

from referee.ladder.entries import accounts, intake
from referee.ladder.ranking import ratings
from referee.ladder.ranking.fixtures import queue_match
from referee.ladder.store import queries
from referee.ladder.store.tables import Match, MatchKind, MatchState, Owner, Version, VersionState
from tests.support import run_inside, write_bot


def host(*args, status=0):
    """`referee ladder ARGS`, whose exit status is checked."""
    return run_inside("ladder", *args, status=status)


def host_json(*args, **kwargs):
    return json.loads(host(*args, "--json", **kwargs).stdout)


def owner_named(ladder, name):
    with ladder.db.write() as session:
        if not session.scalar(select(Owner).filter_by(name=name)):
            accounts.invite(session, name)
        return session.scalar(select(Owner).filter_by(name=name))


def enter(ladder, name, owner=None, state=VersionState.ACTIVE, rating=None):
    """The id of an uploaded version, without the wait for its check."""
    file = Path(write_bot("entry.py"))
    author = owner_named(ladder, owner or f"{name}'s author")
    id = intake.accept_upload(ladder, author, file, file.name, name).id
    with ladder.db.write() as session:
        version = session.get_one(Version, id)
        version.state, version.rating = state, rating
    return id


def queue(ladder, first, second, kind=MatchKind.LADDER):
    with ladder.db.write() as session:
        bots = (queries.find_bot(session, name) for name in (first, second))
        versions = [queries.entered_version(session, bot) for bot in bots]
        return queue_match(session, *versions, kind, 2).id


def finish(ladder, id, wins=(2, 0), size=100):
    """Give a match of two games a result, a record of `size` bytes and an empty log."""
    with ladder.db.write() as session:
        match = session.get_one(Match, id)
        match.state, match.stored_bytes = MatchState.DONE, size
        match.first_wins, match.second_wins = wins
        match.pair_counts = [int(points == 2 + wins[0] - wins[1]) for points in range(5)]
        ratings.count_match(session, match)
    ladder.folder.match(id).mkdir(parents=True)
    ladder.folder.record(id).write_bytes(bytes(size))
    ladder.folder.match_log(id, match.first_id).touch()
    return id


def rows(ladder, table, **columns):
    with ladder.db.read() as session:
        return session.scalars(select(table).filter_by(**columns)).all()


def files_under(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}
