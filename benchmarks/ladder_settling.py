"""How soon a real server, with its default settings and its sandbox, rates a class's uploads."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

import httpx
from sqlalchemy import select

from benchmarks.ladder import serving
from referee.ladder.entries import accounts
from referee.ladder.ladder import Ladder, open_ladder
from referee.ladder.store.tables import Match, MatchState, Version, VersionState

_PATIENCE = 1.5
"""A case gives up after this multiple of its target."""

# Mason with a bias in its bids and a share of careless cards. `seconds` is busy thinking.
_BOT = """\
import random, time
from spades_bots import mason
from spades_sdk import run

class Pupil(mason.Mason):
    def bid(self, view):
        think()
        bid = super().bid(view)
        biased = mason.adjust_count(view, mason.count_tricks(view.hand) + {bias})[0]
        return bid and view.nearest_bid(max(1, biased))

    def play(self, view):
        think()
        if random.random() < {careless}:
            return random.choice(view.legal_cards)
        return super().play(view)

def think():
    until = time.monotonic() + {seconds}
    while time.monotonic() < until:
        pass

if __name__ == "__main__":
    run(Pupil)
"""


class _Site:
    def __init__(self, ladder: Ladder, client: httpx.Client) -> None:
        self._ladder, self._client = ladder, client

    def upload(self, name: str, bias: float = 0, careless: float = 0, seconds: float = 0) -> int:
        """The id of a new owner's first version."""
        with self._ladder.db.write() as session:
            token = accounts.invite(session, name)
        response = self._client.post(
            "/api/v1/versions",
            params={"name": name, "filename": f"{name}.py"},
            content=_BOT.format(bias=bias, careless=careless, seconds=seconds),
            headers={"Authorization": f"Bearer {token}"},
        )
        if response.is_error:
            sys.exit(f"the upload was refused: {response.text}")
        return int(response.json()["id"])

    def versions(self, *ids: int) -> list[Version]:
        with self._ladder.db.read() as session:
            versions = list(session.scalars(select(Version).where(Version.id.in_(ids))))
        for version in versions:
            if version.state not in (VersionState.PENDING, VersionState.ACTIVE):
                sys.exit(f"{version.label} is {version.state}: {version.reason}")
        return versions

    def matches(self, state: MatchState, version: int | None = None) -> list[Match]:
        with self._ladder.db.read() as session:
            matches = session.scalars(select(Match).filter_by(state=state))
            return [m for m in matches if version in (None, m.first_id, m.second_id)]


@contextmanager
def _site(folder: Path) -> Iterator[_Site]:
    ladder = open_ladder(folder, create=True)
    with (
        closing(ladder.db),
        serving(ladder, folder.with_suffix(".log")) as url,
        httpx.Client(base_url=url, timeout=60, trust_env=False) as client,
    ):
        yield _Site(ladder, client)


def _await(what: str, has_happened: Callable[[], object], began: float, target: float) -> None:
    while not (happened := has_happened()) and time.monotonic() - began < _PATIENCE * target:
        time.sleep(1)
    outcome = "after" if happened else "NOT REACHED in"
    print(f"  {what}: {outcome} {time.monotonic() - began:.0f} s", flush=True)


def _report_class(folder: Path, bots: int, target: float) -> None:
    print(f"{bots} bots uploaded together; the target is {target:.0f} s", flush=True)
    with _site(folder / f"class-{bots}") as site:
        began = time.monotonic()
        ids = [
            site.upload(f"pupil{n}", bias=0.3 * (n % 3 - 1), careless=0.5 * n / bots)
            for n in range(bots)
        ]
        stages: dict[str, Callable[[Version], object]] = {
            "all checked": lambda version: version.state is VersionState.ACTIVE,
            "all rated": lambda version: version.games,
            "none provisional": lambda version: not version.provisional,
        }
        for what, holds in stages.items():
            _await(what, lambda: all(map(holds, site.versions(*ids))), began, target)  # noqa: B023
        versions, done = site.versions(*ids), site.matches(MatchState.DONE)
        pairs = [{match.first_id, match.second_id} for match in done]
    met = [len({other for pair in pairs if id in pair for other in pair} - {id}) for id in ids]
    ratings = [version.rating or 0 for version in versions]
    print(
        f"  {len(done)} matches, {sum(match.games for match in done):,} games, "
        f"{sum(match.stored_bytes for match in done) / 1e6:.0f} MB of records\n"
        f"  a bot's games: median {median(version.games for version in versions):.0f}; "
        f"its opponents: median {median(met):.0f}, fewest {min(met)}; "
        f"ratings from {min(ratings):.0f} to {max(ratings):.0f}"
    )


def report_ten(folder: Path) -> None:
    _report_class(folder, 10, target=6 * 60)


def report_thirty(folder: Path) -> None:
    _report_class(folder, 30, target=20 * 60)


def report_slow(folder: Path) -> None:
    print("An upload beside a bot that takes 0.9 s a move; the target is 120 s", flush=True)
    with _site(folder / "slow") as site:
        began, slow = time.monotonic(), site.upload("slow", seconds=0.9)

        def is_playing() -> bool:
            return bool(site.versions(slow) and site.matches(MatchState.RUNNING, slow))

        _await("the slow bot plays", is_playing, began, target=10 * 60)
        began, new = time.monotonic(), site.upload("new")

        def is_rated() -> bool:
            [version] = site.versions(new)
            return bool(version.games and version.low and version.low > 0)

        _await("the upload has a rating", is_rated, began, target=120)
        if not is_playing():
            sys.exit("the slow bot was not playing by then, so this measured nothing")


def report(folder: Path) -> None:
    for case in (report_ten, report_slow, report_thirty):
        case(folder)
