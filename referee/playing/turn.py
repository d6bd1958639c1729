"""A decision that waits for a person."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal

from referee.analysis.review.coach import Values
from referee.playing.refusals import RefusedError, why_not_bid, why_not_card
from referee.records.lines import Place
from spades_sdk import Card, Game
from spades_sdk.hand import Choice

Action = Choice | Literal["take back", "leave"]


@dataclass
class Turn:
    """It takes one action, and its number is never used again, so a double tap plays one card."""

    number: int
    game: Game
    action: asyncio.Future[Action] = field(default_factory=asyncio.Future)
    since: float = field(default_factory=monotonic)
    wants_hint: bool = False
    hint: Values | None = None

    @property
    def seat(self) -> int:
        return self.game.turn

    @property
    def place(self) -> Place:
        return {"hand": self.game.hand.number, "decision": self.game.hand.decision}

    @property
    def is_forced(self) -> bool:
        view = self.game.view()
        return len(view.legal_cards or view.legal_bids) == 1

    def choose(self, choice: Choice) -> None:
        view, why = self.game.view(), ""
        if type(choice) is not {"blind_nil": bool, "bid": int, "play": Card}[self.game.kind]:
            why = "That is not what you are asked for."
        elif isinstance(choice, Card):
            why = why_not_card(choice, view)
        elif not isinstance(choice, bool) and choice not in view.legal_bids:
            why = why_not_bid(choice, view) or "That is not a bid."
        if why:
            raise RefusedError(why)
        self.action.set_result(choice)
