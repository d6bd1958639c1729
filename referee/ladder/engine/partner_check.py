"""The last step of an upload's check on a ladder with a given partner: two hands beside it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from referee.analysis.check import Status, StepResult
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.seating import require_sound_partner, seated, trial_header
from referee.ladder.ladder import Ladder
from referee.ladder.store.queries import ANCHOR, sample_version
from referee.ladder.store.tables import Version
from referee.matches.child import play_in_child
from referee.matches.forfeits import Forfeit
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.seats.launch import BotStartError
from referee.seats.listener import Listener

_STEP = "partner"


@dataclass
class _Trial(Listener):
    header: Header
    bot: str
    write: Callable[[bytes], None]
    forfeits: list[Forfeit] = field(default_factory=list)

    def game_ended(self, line: GameLine) -> None:
        require_sound_partner(line, self.header)
        self.forfeits += (each for each in Forfeit.by_each_bot(line) if each.bot == self.bot)

    def bot_printed(self, bot: str, data: bytes) -> None:
        if bot == self.bot:
            self.write(data)


async def try_beside_partner(
    ladder: Ladder, machines: Machines, version: Version, write: Callable[[bytes], None]
) -> StepResult:
    """If this raises, the host has failed."""
    with ladder.db.read() as session:
        players = seated(ladder, version, sample_version(session, ANCHOR))
    header = trial_header(ladder, players)
    bots = {
        name: replace(await machines.prepare(each, lambda _: None, here=True), name=name)
        for name, each in players
    }
    trial, beside = _Trial(header, version.label, write), ladder.settings.matches.partner
    try:
        await play_in_child(machines.shard(header, bots, frozenset()), trial)
    except BotStartError as error:
        if error.bot != version.label:
            raise
        return StepResult(_STEP, Status.FAILED, error.problem, fix=error.fix, log=error.log_tail)
    for forfeit in trial.forfeits:
        detail = f"beside {beside}, it {forfeit.detail}"
        return StepResult(_STEP, Status.FAILED, detail, log=forfeit.trace)
    return StepResult(_STEP, Status.PASSED, f"played two hands beside {beside}")
