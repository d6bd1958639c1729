"""The scenarios of a host: uploads, rated games, a final, a review, a backup and a restore."""

from __future__ import annotations

import json
import re
import shutil
import sqlite3
import time
import urllib.request
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any, ClassVar
from urllib.error import HTTPError

from sqlalchemy import select

from benchmarks.kills.books import Books
from benchmarks.kills.machine import BOT, CHILD, DISK, REFEREE, SERVER
from benchmarks.kills.moments import Command
from benchmarks.kills.trial import BOT_SOURCE, Trial, require, wait_for
from referee.ladder.engine.admission import store_verdict
from referee.ladder.entries import accounts, intake
from referee.ladder.ladder import open_ladder
from referee.ladder.seasons import finals
from referee.ladder.store import queries
from referee.ladder.store.tables import Owner, Version, VersionState

_SETTINGS = """
[matches]
games = 4
move_time = 300.0
startup_time = 300.0
at_once = 1
rest_seconds = 0.0
[rules]
max_hands = 1
"""
_OWNERS = ("amber", "blue")
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class _Hosts(Trial):
    may_leave = r".*/ladder\.db-(wal|shm)|.*/built(/N.*|/\.N\.lock)?|.*/matches/N(/N(/N\.log)?)?"

    def prepare(self) -> None:
        self.root = self.home / "ladder"
        self.books = Books(self, self.root)
        self.tokens: dict[str, str] = {}

    def make_ladder(self, *, entered: bool) -> None:
        """With two owners, and perhaps a bot of each. Mason is the only sample bot that plays."""
        self.root.mkdir()
        (self.root / "ladder.toml").write_text(_SETTINGS)
        ladder = open_ladder(self.root, create=True)
        with closing(ladder.db):
            with ladder.db.write() as session:
                queries.current_season(session).paused = not entered
                for sample in session.scalars(select(Version)):
                    if not queries.is_anchor(sample):
                        sample.state = VersionState.BENCHED
                self.tokens = {name: accounts.invite(session, name) for name in _OWNERS}
                owners = session.scalars(select(Owner).where(Owner.name.in_(_OWNERS))).all()
            for owner in owners if entered else ():
                (file := self.machine.folder / "bot.py").write_text(BOT_SOURCE)
                version = intake.accept_upload(ladder, owner, file, file.name, owner.name)
                store_verdict(ladder, version.id, "", seconds_per_game=0.001)
                self.books.uploads[version.id] = BOT_SOURCE

    def copy_played_ladder(self) -> None:
        played = self.unbroken_of(Rated)
        self.start_afresh()
        shutil.copytree(played.kept, self.root)
        self.tokens, self.books.uploads = played.tokens, dict(played.books.uploads)
        self.books.check()

    def ask(self, query: str) -> Any:
        """One value from the live database, or `None`."""
        address = f"file:{self.root / 'ladder.db'}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            return (database.execute(query).fetchone() or [None])[0]
        return None

    def check_work(self) -> None:
        self.books.check()


class _Served(_Hosts):
    """The host starts the server again whenever it has ended, and stops it after the work."""

    main = SERVER
    kills = (1, 3)  # A ladder gives a match up after five tries.
    others: ClassVar[tuple[str, ...]] = (BOT, CHILD, DISK)
    _is_finished = False

    def words(self) -> list[str]:
        self._is_finished = False  # Even if the last one was killed just as it finished.
        return ["ladder", "serve", self.root.name, "--port=0"]

    @property
    def is_at_work(self) -> bool:
        return not self._is_finished

    def attend(self, command: Command) -> None:
        def has_ended() -> bool:
            if found := re.search(r" at (http://\S+)\n", command.stdout):
                # As with referee submit, whatever was not acknowledged is sent again.
                with suppress(OSError, HTTPException):
                    self._is_finished = self.go_on(found[1])
            return self._is_finished or command.has_ended()

        wait_for(has_ended)
        command.terminate()

    def go_on(self, url: str) -> bool:
        """Ask for what is still wanted. Returns whether all is done."""
        raise NotImplementedError

    def post(self, url: str, owner: str, body: str = "") -> Any:
        headers = {"Authorization": f"Bearer {self.tokens[owner]}"}
        try:
            with _OPENER.open(
                urllib.request.Request(url, body.encode(), headers), None, 300
            ) as got:
                return json.load(got)
        except HTTPError as error:
            detail = error.read().decode()
            require(error.code == 503 and "disk" in detail, f"refused with {error.code}: {detail}")
            time.sleep(0.5)
            raise

    def is_done(self, command: Command, victim: str | None) -> bool:
        require("Not protected" not in command.stderr, "the server gave up its sandbox")
        if not self._is_finished or command.status:
            require(victim in (SERVER, DISK), "the server ended, or never finished its work")
        self.books.check()
        return self._is_finished and not command.status


class Upload(_Served):
    """A bot that is killed in its check fails it, and is sent again."""

    others = (BOT, DISK, DISK)

    def prepare(self) -> None:
        super().prepare()
        self.make_ladder(entered=False)
        self._sent: dict[str, int] = {}

    def go_on(self, url: str) -> bool:
        states = {
            owner: self.ask(f"SELECT state FROM versions WHERE id = {id}")
            for owner, id in self._sent.items()
        }
        for owner in _OWNERS:
            if states.get(owner, "failed") == "failed":
                source = f"{BOT_SOURCE}# By {owner}.\n"
                sent = self.post(
                    f"{url}/api/v1/versions?name={owner}&filename=bot.py", owner, source
                )
                self._sent[owner], self.books.uploads[sent["id"]] = sent["id"], source
        return [*states.values()] == ["active"] * len(_OWNERS)


class Rated(_Served):
    def prepare(self) -> None:
        super().prepare()
        self.make_ladder(entered=True)

    def go_on(self, url: str) -> bool:
        """Until a match is rated."""
        return bool(self.ask("SELECT count(*) FROM rating_points"))

    def check_work(self) -> None:
        super().check_work()
        if self.unbroken is self:
            self.kept = Path(shutil.copytree(self.root, self.machine.folder / "played"))


class Final(_Served):
    def prepare(self) -> None:
        super().prepare()
        self.make_ladder(entered=True)
        ladder = open_ladder(self.root)
        with closing(ladder.db), ladder.db.write() as session:
            finals.start_final(session, top=2, games=4)

    def go_on(self, url: str) -> bool:
        """Until its result stands, or the host must decide."""
        in_doubt = self.ask("SELECT count(*) FROM jobs WHERE state = 'failed'")
        return bool(in_doubt or self.ask("SELECT final_result FROM seasons"))

    def is_done(self, command: Command, victim: str | None) -> bool:
        if not super().is_done(command, victim):
            return False
        if self.ask("SELECT count(*) FROM jobs WHERE state = 'failed'"):
            require(victim == BOT, "a finalist was not cleared")
        return True


class Review(_Served):
    def prepare(self) -> None:
        super().prepare()
        self.copy_played_ladder()
        ladder = open_ladder(self.root)
        with closing(ladder.db), ladder.db.write() as session:
            queries.current_season(session).paused = True
        self._is_acknowledged = False

    def go_on(self, url: str) -> bool:
        if not self._is_acknowledged:
            match, version = next(iter(self.books.hosted_sides))
            self.post(f"{url}/api/v1/matches/{match}/reviews/{version.id}", version.bot.owner.name)
            self._is_acknowledged = True
        return self.ask("SELECT state FROM jobs WHERE kind = 'review'") in ("done", "failed")

    def is_done(self, command: Command, victim: str | None) -> bool:
        is_done = super().is_done(command, victim)
        count = len(self.books.reviews)
        require(self._is_acknowledged <= count <= 1, f"{count} reviews, for one request")
        return is_done

    def check_work(self) -> None:
        super().check_work()
        [(result, _)] = self.books.reviews
        require(result and self.books.reviews == self.unbroken.books.reviews, "the review differs")


class Backup(_Hosts):
    """Whoever saw no success types the same again, and may be told that the file is there."""

    others: ClassVar[tuple[str, ...]] = (REFEREE, DISK)

    def prepare(self) -> None:
        super().prepare()
        self.copy_played_ladder()
        self.file, self.restored = self.home / "backup.zip", self.home / "restored"

    def words(self) -> list[str]:
        return ["ladder", "backup", self.root.name, self.file.name]

    def is_done(self, command: Command, victim: str | None) -> bool:
        was_there = "overwrites nothing" in command.stderr or "is in use" in command.stderr
        require(victim or was_there or not command.status, "it failed by itself")
        return not (victim and command.status)

    def check_work(self) -> None:
        super().check_work()
        if not self.restored.exists():
            command, _ = self.run(["ladder", "restore", self.restored.name, self.file.name])
            require(not command.status, "the backup cannot be restored")
        require(_contents(self.restored) == _contents(self.root), "the restored ladder differs")


class Restore(Backup):
    """Into a folder that exists, which takes more than one step."""

    def prepare(self) -> None:
        super().prepare()
        self.run(super().words())
        self.restored.mkdir()

    def words(self) -> list[str]:
        return ["ladder", "restore", self.restored.name, self.file.name]


def _contents(root: Path) -> object:
    require((root / "ladder.db").exists(), f"{root.name} has no database")
    with closing(sqlite3.connect(root / "ladder.db")) as database:
        rows = list(database.iterdump())
    files = [root / "ladder.toml", *root.glob("versions/**/*"), *root.glob("matches/**/*")]
    return rows, {file.relative_to(root): file.read_bytes() for file in files if file.is_file()}
