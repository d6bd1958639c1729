"""What the choices at a decision are worth, to a coach or to the bot that made it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from referee.analysis.review.judgements import Judged, Judgement
from referee.seats.estimates import Estimate, Spelt, best_first

Opinion = dict[str, Any]
Names = Mapping[Spelt, str]
"""The page's name for each choice that may be shown at a decision."""

_UNVALUED = Estimate(None, None)


def reported(estimates: Mapping[Spelt, Estimate], names: Names) -> Opinion | None:
    """A bot's own opinion. Nothing has checked that a record's estimates are of legal choices."""
    ranked = [(choice, each) for choice, each in best_first(estimates) if choice in names]
    return _valued(dict(ranked), names, {}) if ranked else None


def coached(judgement: Judgement, names: Names) -> Opinion:
    """The coach's choice comes first, though another may have a higher value by chance."""
    ranked = {judgement.best: _UNVALUED} | dict(best_first(judgement.values))
    return _valued(ranked, names, judgement.losses) | {
        "loss": round(judgement.loss, 3),
        "chanceLost": round(judgement.chance_lost, 5),
        "isMistake": judgement.is_mistake,
    }


def _valued(
    ranked: Mapping[Spelt, Estimate], names: Names, losses: Mapping[Spelt, float]
) -> Opinion:
    """Where there are `losses` they are the gaps, so that a card shows what the report says."""
    best = next(iter(ranked.values()))

    def gap(choice: Spelt, each: Estimate) -> int | None:
        if losses:
            return -round(losses[choice]) if choice in losses else None
        if best.points is not None:
            return None if each.points is None else round(each.points - best.points)
        return None if best.win is None or each.win is None else round(100 * (each.win - best.win))

    values = [(names[c], *each.rounded(), gap(c, each)) for c, each in ranked.items() if c in names]
    return {"values": values, "unit": "points" if losses or best.points is not None else "per cent"}


def worst_mistake(review: Judged, game: int, seat: int | None) -> Judgement | None:
    """In one game, by one seat or by any."""
    mistakes = (j for j in review.games.get(game, ()) if j.is_mistake and seat in (None, j.seat))
    return max(mistakes, key=lambda mistake: mistake.loss, default=None)


def worst_games_first(review: Judged, seat: int | None) -> list[int]:
    def order(game: int) -> tuple[float, int]:
        worst = worst_mistake(review, game, seat)
        return -worst.loss if worst else 0, game

    return sorted(review.games, key=order)
