"""Each rule with its default and its range, and the bids that the rules allow.

Rules files, records, the wire and a position's text all follow from the fields of `Rules`.
"""

# ruff: noqa: RUF009
from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

FailedNilTricks = Literal["bags", "partner", "ignored"]
Bidding = Literal["free", "mirror", "whiz", "suicide"]

COUNTS = range(14)
"""Every bid, and every number of spades in a hand."""

_MOST_POINTS = 1_000_000
_SWITCH = (True, False)


def _rule(default: object, allowed: Sequence[object]) -> Any:
    """A rule whose default is `None` may also be unset."""
    return field(default=default, metadata={"allowed": allowed})


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """The keys of a rules file, with their defaults.

    Raises `ValueError` for a choice that does not exist, or keys that could leave no legal bid.
    """

    target: int = _rule(500, range(1, _MOST_POINTS + 1))
    floor: int | None = _rule(None, range(-_MOST_POINTS, _MOST_POINTS))
    max_hands: int = _rule(50, range(1, 1001))
    blind_nil: bool = _rule(True, _SWITCH)
    blind_nil_min_deficit: int | None = _rule(None, range(_MOST_POINTS + 1))
    cap_team_bid: bool = _rule(False, _SWITCH)
    forced_lead_breaks_spades: bool = _rule(False, _SWITCH)
    failed_nil_tricks: FailedNilTricks = _rule("bags", get_args(FailedNilTricks))
    bag_limit: int = _rule(10, range(1, 1001))
    bag_penalty: int = _rule(100, range(_MOST_POINTS + 1))
    min_team_bid: int = _rule(0, COUNTS)
    ten_for_200: bool = _rule(False, _SWITCH)
    bidding: Bidding = _rule("free", get_args(Bidding))

    def __post_init__(self) -> None:
        for key in CHOICES:
            if wanted := wanted_for(key, value := getattr(self, key)):
                raise ValueError(f"{key} must be {wanted}, not {value!r}")
        bid_table(self)


DEFAULTS = {rule.name: rule.default for rule in fields(Rules)}
ALLOWED: dict[str, Sequence[Any]] = {rule.name: rule.metadata["allowed"] for rule in fields(Rules)}
CHOICES = [key for key, default in DEFAULTS.items() if isinstance(default, str)]
"""The rules whose value is a word."""


def wanted_for(key: str, value: object) -> str | None:
    """What this rule's value must be, unless it is that."""
    allowed = ALLOWED[key]
    is_of_type = isinstance(value, type(allowed[0])) and (
        allowed is _SWITCH or not isinstance(value, bool)
    )
    if value is DEFAULTS[key] or (is_of_type and value in allowed):
        return None
    if isinstance(allowed, range):
        return f"a whole number from {allowed[0]} to {allowed[-1]}"
    *others, last = (f'"{x}"' if isinstance(x, str) else str(x).lower() for x in allowed)
    return f"{', '.join(others)} or {last}"


def house_rules(rules: Rules) -> dict[str, Any]:
    """Those that are not at their default."""
    return {key: value for key in DEFAULTS if (value := getattr(rules, key)) != DEFAULTS[key]}


def why_barred(rules: Rules, bid: int, partner_bid: int | None, spades: int) -> str | None:
    """The house rule that keeps a seat with this many spades from this bid, if there is one."""
    if rules.bidding == "mirror" and bid != spades:
        return "in Mirror a player bids the number of spades held"
    if rules.bidding == "whiz" and bid not in (0, spades):
        return "in Whiz a player bids the number of spades held, or nil"
    if rules.bidding == "suicide" and 0 < bid < 4:
        return "in Suicide a bid is nil or at least 4"
    if partner_bid is None:
        return None
    if rules.bidding == "suicide" and (bid == 0) == (partner_bid == 0):
        return "in Suicide exactly one partner bids nil"
    if rules.cap_team_bid and bid + partner_bid > 13:
        return "a team bids at most 13"
    if bid + partner_bid < rules.min_team_bid:
        return f"a team bids at least {rules.min_team_bid}"
    return None


class BidTable(NamedTuple):
    """What `why_barred` allows, worked out once. The first index is partner's bid, or -1."""

    legal: tuple[tuple[tuple[int, ...], ...], ...]
    """The second index is the number of spades held."""
    blind_nil: tuple[bool, ...]
    """Whether blind nil is offered to a team that is far enough behind."""


@lru_cache(maxsize=64)
def bid_table(rules: Rules) -> BidTable:
    legal = tuple(
        tuple(
            tuple(bid for bid in COUNTS if not why_barred(rules, bid, partner_bid, spades))
            for spades in COUNTS
        )
        for partner_bid in (*COUNTS, None)
    )
    for spades, first_bids in enumerate(legal[-1]):
        if not all(all(legal[bid][: 14 - spades]) for bid in first_bids):
            raise ValueError(
                f'bidding = "{rules.bidding}" with min_team_bid = {rules.min_team_bid} could '
                "leave a seat no legal bid; lower min_team_bid, or change the bidding"
            )
    is_played = rules.blind_nil and rules.bidding != "whiz"
    return BidTable(legal, tuple(is_played and all(0 in x for x in row) for row in legal))


def nearest(legal: Sequence[int], wanted: float) -> int:
    """The lower of two bids that are as near, and nil only if it is wanted or forced."""
    others = [bid for bid in legal if bid or wanted == 0]
    return min(others or legal, key=lambda bid: abs(bid - wanted))


def is_far_enough_behind(rules: Rules, deficit: int) -> bool:
    """Whether the score lets a team bid blind nil. It works on arrays too."""
    return rules.blind_nil_min_deficit is None or deficit >= rules.blind_nil_min_deficit
