"""The shard that audits some recorded games."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator
from functools import partial
from random import Random
from time import monotonic
from typing import Any, NamedTuple, TypedDict

from referee.analysis.audit.evidence import Evidence, Swing, most_telling
from referee.analysis.audit.replay import Fork, Replayed, replay_seat
from referee.analysis.audit.valuing import Valuer
from referee.analysis.positions import position_of
from referee.analysis.review.judgements import DECLINED
from referee.bots.spec import BotSpec
from referee.game.schedule import Schedule
from referee.matches.shard import GameWork, Shard
from referee.processes.loop import run_together
from referee.records.header import Header
from referee.records.lines import GameLine, moves_only
from referee.records.rerun import deal_sequence
from referee.sandbox.limits import Limits
from referee.seats import sizing
from referee.seats.room import Room
from spades_sdk import Card
from spades_sdk.hand import Choice
from spades_sdk.spelling import SEATS

# A sandbox is stopped until its turn, and an SDK that wakes after a minute has given up on us.
_LONGEST_WAIT_SECONDS = 10


class Audited(TypedDict):
    game: int
    """Its place in `shard.games`, and not its number in the record."""
    evidence: dict[str, Any]
    fault: str
    """What went wrong in the replay, if anything did."""


class Case(NamedTuple):
    """A game, and the seats to audit in it."""

    line: GameLine
    seats: tuple[int, ...]


def cases_among(lines: Iterable[GameLine], header: Header, name: str) -> Iterator[Case]:
    """Cards that the bot held before, as in a tournament, are no new evidence, and are left out."""
    held: set[tuple[int, int]] = set()
    for line in lines:
        deals = deal_sequence(line, header)
        its_seats = [seat for seat in range(4) if line["seats"][SEATS[seat]] == name]
        if seats := tuple(seat for seat in its_seats if (deals, seat) not in held):
            held.update((deals, seat) for seat in seats)
            yield Case(moves_only(line), seats)


def audit_shard(
    header: Header,
    lines: Iterable[GameLine],
    name: str,
    bot: BotSpec,
    *,
    startup_time: float,
    sandbox: Limits | None = None,
    source: str = "",
) -> Shard:
    """`source` names the record in the evidence's examples."""
    cases = list(cases_among(lines, header, name))
    return Shard(
        header=bare_header(header, bot, len(cases)),
        bots={bot.name: bot},
        games=range(len(cases)),
        startup_time=startup_time,
        concurrency=1,
        work=partial(seat_suspect, header, dict(enumerate(cases)), source),
        sandbox=sandbox,
    )


def bare_header(recorded: Header, bot: BotSpec, games: int) -> Header:
    """The record's rules and clock, for a run of this bot alone."""
    schedule = Schedule(((bot.name,) * 4,), max(1, games))
    return Header(seed="", rules=recorded.rules, clock=recorded.clock, schedule=schedule)


def seat_suspect(
    header: Header, cases: dict[int, Case], source: str, shard: Shard, room: Room
) -> GameWork:
    """Each seat has a process, which has its turn at all the games and is then asked no more.

    So no process sees two hands of a deal, or runs beside its partner. The valuing comes last,
    where it takes no CPU from a bot that watches the clock.
    """
    (bot,) = shard.bots.values()
    found = {place: Replayed() for place in shard.games if place not in shard.already_played}
    seats = sorted({seat for place in found for seat in cases[place].seats})
    agents = {seat: room.seat(bot, SEATS[seat]) for seat in seats or [0]}
    replays: asyncio.Task[Valuer] | None = None

    async def replay_each(seat: int, places: Iterator[int]) -> None:
        for place in places:
            await replay_seat(cases[place].line, header, seat, agents[seat], found[place])

    async def replay_all() -> Valuer:
        # As few tables as any match has, so that no batch is harder to answer in time.
        tables = range(sizing.fewest_tables(1))
        began = monotonic()
        for seat in seats:
            if monotonic() - began > _LONGEST_WAIT_SECONDS:
                agents[seat].close()  # Its first question starts another process.
            places = iter([place for place in found if seat in cases[place].seats])
            await run_together([replay_each(seat, places) for _ in tables], asyncio.FIRST_EXCEPTION)
        return Valuer(header, (case.line for case in cases.values()))

    async def audit(place: int) -> Audited:
        nonlocal replays
        replays = replays or asyncio.create_task(replay_all())
        valuer, line, replayed = await replays, cases[place].line, found[place]
        if deal_sequence(line, header) < len(header.deals):
            replayed.forks.pop(0, None)  # A chosen deal is not as likely as others that fit.
        # No bot knows the record's seed, so none can foresee the other deals.
        rng = Random(f"{header.seed} audit {line['game']}")
        evidence = await _evidence_of(replayed, line, valuer, rng, source)
        return {"game": place, "evidence": evidence.to_json(), "fault": replayed.fault}

    return audit


async def _evidence_of(
    found: Replayed, line: GameLine, valuer: Valuer, rng: Random, source: str
) -> Evidence:
    evidence = Evidence(games=1, decisions=found.decisions, unanswered=found.unanswered)
    examples = []
    for number in sorted(found.forks):
        forks = sorted(found.forks[number], key=lambda fork: fork.before.decision)
        swings = [valuer.swing(line, fork, rng) for fork in forks]
        evidence.add_hand(swings)
        place = {"source": source, "game": line["game"]}
        examples += [place | _example(*each) for each in zip(forks, swings, strict=True)]
        await asyncio.sleep(0)  # Lets Ctrl-C through.
    evidence.examples = most_telling(examples)
    return evidence


def _example(fork: Fork, swing: Swing) -> dict[str, Any]:
    hand = fork.before
    return {
        "hand": hand.number,
        "decision": hand.decision,
        "seat": SEATS[hand.turn],
        "choice": _spelt(fork.recorded),
        "fresh_choice": _spelt(fork.fresh),
        "points": round(swing.real, 1),
        "points_elsewhere": round(sum(swing.elsewhere) / len(swing.elsewhere), 1),
        "position": position_of(hand) | ({"hand": []} if hand.kind == "blind_nil" else {}),
        "partner_holds": [str(card) for card in hand.position.hand(hand.turn ^ 2)],
    }


def _spelt(choice: Choice) -> int | str:
    if isinstance(choice, bool):
        return "blind_nil" if choice else DECLINED
    return str(choice) if isinstance(choice, Card) else choice or "nil"
