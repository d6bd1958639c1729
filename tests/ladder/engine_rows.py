"""Setting up and reading the rows that the engine works on."""

import sys

import psutil
from sqlalchemy import func, select

from referee.ladder.store.tables import Bot, BotKind, Owner, Version, VersionState

RANDOM, MASON = 1, 2


def add_version(ladder, name, state="active", kind="hosted"):
    """The next version of a bot whose owner has the same name. It has no files."""
    with ladder.db.write() as session:
        bot = session.scalar(select(Bot).filter_by(name=name))
        number = session.scalar(select(func.count(Version.id)).join(Bot).filter_by(name=name)) + 1
        if bot is None:
            owner = Owner(name=name, name_key=name)
            bot = Bot(owner=owner, name=name, name_key=name, kind=BotKind(kind), online=True)
        version = Version(bot=bot, number=number, state=VersionState(state))
        session.add(version)
    return version.id


def read(ladder, table, id):
    with ladder.db.read() as session:
        return session.get_one(table, id)


def change(ladder, table, id, **columns):
    with ladder.db.write() as session:
        row = session.get_one(table, id)
        for column, value in columns.items():
            setattr(row, column, value)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def workers_of(server):
    """The referee processes that play its matches."""
    found = []
    for child in psutil.Process(server.process.pid).children():
        try:
            if child.cmdline() == [sys.executable, "-P", "-m", "referee.matches.child"]:
                found.append(child)
        except psutil.NoSuchProcess:
            pass
    return found


def names_of_processes(server):
    started = {p.pid for p in psutil.Process(server.process.pid).children(recursive=True)}
    return {p.info["name"] for p in psutil.process_iter(["name"]) if p.pid in started}
