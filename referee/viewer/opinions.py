"""What the choices at a decision are worth, to a coach or to the bot that made it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from referee.analysis.review.exchange import Exchange
from referee.analysis.review.judgements import Judged, Judgement
from referee.seats.estimates import Estimate, Spelt, best_first

Opinion = dict[str, Any]
Names = Mapping[Spelt, str]
"""The page's name for each choice that may be shown at a decision."""

_UNVALUED = Estimate(None, None)


def reported(estimates: Mapping[Spelt, Estimate], names: Names) -> Opinion | None:
    """A bot's own opinion. Nothing has checked that a record's estimates are of legal choices."""
    ranked = [(names[choice], each) for choice, each in best_first(estimates) if choice in names]
    if not ranked:
        return None
    _, best = ranked[0]

    def gap(each: Estimate) -> int | None:
        if best.points is not None:
            return None if each.points is None else round(each.points - best.points)
        return None if best.win is None or each.win is None else round(100 * (each.win - best.win))

    return {"values": [(name, *each.rounded(), gap(each)) for name, each in ranked]}


def coached(judgement: Judgement, names: Names, exchange: Exchange) -> Opinion:
    """The coach's choice comes first, though another may have a higher value by chance.

    Gaps are measured as the loss is, so a card shows what the report says of it.
    """
    values = judgement.values
    best = values.get(judgement.best, _UNVALUED)
    ranked = {judgement.best: best} | dict(best_first(values))

    def gap(each: Estimate) -> int:
        is_as_chosen = each == values.get(judgement.choice)
        return -round(judgement.loss if is_as_chosen else exchange.gap(best, each))

    shown = ((names[choice], each) for choice, each in ranked.items() if choice in names)
    return {
        "values": [(name, *each.rounded(), gap(each)) for name, each in shown],
        "loss": round(judgement.loss, 3),
        "chanceLost": round(judgement.chance_lost, 5),
        "isMistake": judgement.is_mistake,
    }


def worst_mistake(review: Judged, game: int, seat: int | None) -> Judgement | None:
    """In one game, by one seat or by any."""
    mistakes = (j for j in review.games.get(game, ()) if j.is_mistake and seat in (None, j.seat))
    return max(mistakes, key=lambda mistake: mistake.loss, default=None)


def worst_games_first(review: Judged, seat: int | None) -> list[int]:
    def order(game: int) -> tuple[float, int]:
        worst = worst_mistake(review, game, seat)
        return -worst.loss if worst else 0, game

    return sorted(review.games, key=order)
