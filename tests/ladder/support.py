"""The real `referee ladder serve`, on a free port and with quick settings.

with Server(folder, settings={"uploads": {"per_hour": 2}}) as server:
    token = server.invite("amber")
    version = server.upload(token, write_bot("mine.py"))
    assert server.checked(version).state == "active"
    server.client.get("/api/v1/leaderboard")
"""

import json
import os
import re
import shutil
import signal
import tempfile
from functools import cache, partial
from pathlib import Path

import httpx
from sqlalchemy import create_engine, select

from referee.ladder.entries import accounts
from referee.ladder.ladder import open_ladder
from referee.ladder.store import database, queries
from referee.ladder.store.tables import Match, Version, VersionState
from tests.ladder.forks import Fork
from tests.support import wait_until

QUICK = {
    "matches": {
        "games": 2,
        "move_time": 30.0,
        "time_bank": 30.0,
        "startup_time": 120.0,
        "at_once": 1,
    },
    "rules": {"max_hands": 1},
    "uploads": {"per_hour": 1000},
}


class _CompiledSql(dict):
    """One cache for all the tests' ladders. A key begins with the engine's own dialect."""

    def get(self, key):
        return super().get(key[1:])

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


# Every test and every command has a new engine, which would compile each query again.
database.create_engine = partial(
    create_engine, execution_options={"compiled_cache": _CompiledSql()}
)


@cache
def _new_ladder():
    """Made once and then copied, which is quicker than running the migrations."""
    folder = tempfile.TemporaryDirectory()
    open_ladder(Path(folder.name), create=True).db.close()
    return folder


def quick_ladder(folder, settings=None, bench=("charlie",), paused=False):
    """A new ladder. `settings` are sections that go over the quick ones."""
    folder, settings = Path(folder), settings or {}
    shutil.copytree(_new_ladder().name, folder, dirs_exist_ok=True)
    lines = []
    for section in {**QUICK, **settings}:
        table = {**QUICK.get(section, {}), **settings.get(section, {})}
        lines += [f"[{section}]", *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
    (folder / "ladder.toml").write_text("\n".join(lines))
    ladder = open_ladder(folder)
    with ladder.db.write() as session:
        queries.current_season(session).paused = paused
        for name in bench:
            version = queries.entered_version(session, queries.find_bot(session, name))
            version.state = VersionState.BENCHED
    return ladder


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class Server:
    """`paused=True` plays no match, which saves the processor; uploads are still checked.

    It is forked after its imports, unless it is `cold`: started as a host does it.
    """

    def __init__(
        self, folder, *flags, settings=None, bench=("charlie",), paused=False, env=None, cold=False
    ):
        self.folder = Path(folder).absolute()
        if (self.folder / "ladder.db").exists():
            self.ladder = open_ladder(self.folder)
        else:
            self.ladder = quick_ladder(self.folder, settings, bench, paused)
        self.flags, self.env, self.cold = flags, env or {}, cold
        self.process = self.client = None
        self._log = self.folder.with_name(f"{self.folder.name}.log")

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop(signal.SIGKILL)
            print(self.log)
            raise

    def __exit__(self, *_):
        self.stop()
        print(self.log)  # Shown when a test fails.
        self.ladder.db.close()

    def start(self):
        """Also after `stop`; the port, and so `url` and `client`, are then new."""
        seen = len(self.log)
        words = ["ladder", "serve", self.folder, "--port", "0", *self.flags]
        env = {**os.environ, **self.env, **({"COLD_START": "1"} if self.cold else {})}
        self.process = Fork(words, env, self._log)
        self.url = self.until(lambda: re.search(r" at (http://\S+)\n", self.log[seen:]))[1]
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        return self

    def stop(self, how=signal.SIGTERM):
        """Its exit status."""
        if self.client:
            self.client.close()
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    @property
    def log(self):
        return self._log.read_text(errors="replace") if self._log.exists() else ""

    def until(self, condition, seconds=240):
        """Like `wait_until`, but it gives up if the server ends."""

        def is_met():
            value = condition()
            assert value or self.process.poll() is None, f"the server ended:\n{self.log}"
            return value

        return wait_until(is_met, seconds)

    def invite(self, name):
        """A new owner's token."""
        with self.ladder.db.write() as session:
            return accounts.invite(session, name)

    def upload(self, token, file, name=None):
        """The id of the version that a .py or .zip file becomes."""
        file = Path(file)
        response = self.client.post(
            "/api/v1/versions",
            params={"name": name or file.stem, "filename": file.name},
            content=file.read_bytes(),
            headers=bearer(token),
        )
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def pause(self, paused=True):
        with self.ladder.db.write() as session:
            queries.current_season(session).paused = paused

    def version(self, id):
        with self.ladder.db.read() as session:
            return session.get_one(Version, id)

    def checked(self, id):
        """The version, once it has passed or failed."""
        self.until(lambda: self.version(id).state is not VersionState.PENDING)
        return self.version(id)

    def matches(self, version=None, **columns):
        """Those with these column values, such as `state="done"`, oldest first."""
        with self.ladder.db.read() as session:
            found = session.scalars(select(Match).filter_by(**columns).order_by(Match.id))
            return [m for m in found if version in (None, m.first_id, m.second_id)]
