"""A ladder at the end of a long season: the refit, and the leaderboard while matches run."""

from __future__ import annotations

import random
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median, quantiles

from sqlalchemy import func, insert, select

from benchmarks.ladder_simulation import GAMES, Season
from referee.ladder.ladder import Ladder, open_ladder
from referee.ladder.ranking import pairing, ratings
from referee.ladder.store import queries
from referee.ladder.store.tables import (
    Bot,
    BotKind,
    Match,
    MatchKind,
    MatchState,
    Owner,
    Pairing,
    Version,
    VersionState,
)

VERSIONS, MATCHES = 500, 100_000
_PAGES = ("/", "/api/v1/leaderboard")
_LEAST_SECONDS, _MOST_SECONDS, _LEAST_MATCHES = 60, 240, 3


def report(folder: Path) -> None:
    ladder = open_ladder(folder / "ladder", create=True)
    with closing(ladder.db):
        pairings = _add_matches(ladder, _add_versions(ladder))
        print(f"{VERSIONS} active versions, {MATCHES:,} matches, {pairings:,} different pairings")
        seconds = median(_timed(lambda: ratings.refit(ladder)) for _ in range(3))
        print(f"refit: {seconds:.2f} s (median of 3)")
        seconds = median(_timed(lambda: _pair(ladder)) for _ in range(9))
        print(f"choosing a pairing: {1000 * seconds:.0f} ms (median of 9)", flush=True)
        ladder.folder.settings.write_text("[matches]\nrest_seconds = 0\n", encoding="utf-8")
        with serving(ladder, folder / "server.log", "--trust-bots") as url:
            _report_pages(ladder, url)


def _add_versions(ladder: Ladder) -> list[int]:
    """Copies of mason, each with an owner of its own. Returns the ids of all versions."""
    with ladder.db.write() as session:
        samples = queries.leaderboard(session)
        [mason] = filter(queries.is_anchor, samples)
        for number in range(VERSIONS - len(samples)):
            name = f"bot{number}"
            owner = Owner(name=f"author{number}", name_key=f"author{number}")
            bot = Bot(owner=owner, name=name, name_key=name, kind=BotKind.HOSTED)
            version = Version(
                bot=bot, number=1, content_hash=mason.content_hash, state=VersionState.ACTIVE
            )
            session.add(version)
            session.flush()
            shutil.copytree(ladder.folder.source(mason.id), ladder.folder.source(version.id))
        return list(session.scalars(select(Version.id).order_by(Version.id)))


def _add_matches(ladder: Ladder, ids: list[int]) -> int:
    """Between random opponents, which makes the most pairings. Returns their number."""
    season, matches = Season(seed=0, spread=800, bots=len(ids)), []
    for _ in range(MATCHES):
        first, second = sorted(season.rng.sample(range(len(ids)), 2))
        counts = season.play(first, second, GAMES)
        wins = counts[2] + 2 * counts[4]
        sides = {"first_id": ids[first], "second_id": ids[second]}
        score = {"first_wins": wins, "second_wins": GAMES - wins, "pair_counts": counts}
        matches.append(sides | score)
    pairings = [
        {"first_id": ids[first], "second_id": ids[second]}
        | {f"scored_{points}": count for points, count in enumerate(counts)}
        for (first, second), counts in season.results.items()
    ]
    with ladder.db.write() as session:
        done = insert(Match).values(
            season_id=queries.current_season(session).id,
            kind=MatchKind.LADDER,
            state=MatchState.DONE,
            rated=True,
            games=GAMES,
            key="0" * 64,
            key_hash="0" * 64,
            started_at=time.time(),
            finished_at=time.time(),
        )
        session.execute(done, matches)
        session.execute(insert(Pairing), pairings)
        for version in session.scalars(select(Version)):
            version.games = season.games[ids.index(version.id)]
    return len(pairings)


def _timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def _pair(ladder: Ladder) -> None:
    with ladder.db.read() as session:
        pairing.next_pairing(session, random.Random(0))


@contextmanager
def serving(ladder: Ladder, log: Path, *flags: str) -> Iterator[str]:
    """The address of a real server."""
    referee = Path(sys.executable).with_name("referee")
    command = [str(referee), "ladder", "serve", str(ladder.folder.root), "--port=0", *flags]
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            deadline = time.monotonic() + _MOST_SECONDS
            while not (found := re.search(r" at (http://\S+)\n", log.read_text("utf-8"))):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"the server did not start:\n{log.read_text('utf-8')}")
                time.sleep(0.1)
            yield found[1]
        finally:
            server.terminate()


def _report_pages(ladder: Ladder, url: str) -> None:
    """One visitor, who pauses for a tenth of a second between requests."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    times: dict[str, list[float]] = {page: [] for page in _PAGES}
    started, played = time.monotonic(), 0
    while time.monotonic() - started < (
        _MOST_SECONDS if played < _LEAST_MATCHES else _LEAST_SECONDS
    ):
        for page in _PAGES:
            asked = time.perf_counter()
            with opener.open(url + page, timeout=60) as response:
                response.read()
            times[page].append(1000 * (time.perf_counter() - asked))
            time.sleep(0.1)
        with ladder.db.read() as session:
            new = select(func.count()).where(Match.id > MATCHES, Match.state == MatchState.DONE)
            played = session.scalars(new).one()
    if not played:
        sys.exit("no match finished, so the leaderboard was not measured under load")
    print(f"{played} matches finished in {time.monotonic() - started:.0f} s, while:")
    for page, taken in times.items():
        middle, p95 = median(taken), quantiles(taken, n=20)[-1]
        print(f"GET {page:20} median {middle:4.0f} ms, p95 {p95:4.0f} ms ({len(taken)} requests)")
