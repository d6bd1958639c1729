"""Train a Spades bot: one observation and action space, and environments that use them."""

from spades_sdk.learn.encoding import (
    ACTIONS,
    FIELDS,
    OBSERVATION_SIZE,
    VERSION,
    action_mask,
    action_of,
    choice_of,
    encode,
)
from spades_sdk.learn.policy import PolicyBot

__all__ = [
    "ACTIONS",
    "FIELDS",
    "OBSERVATION_SIZE",
    "VERSION",
    "PolicyBot",
    "action_mask",
    "action_of",
    "choice_of",
    "encode",
]
