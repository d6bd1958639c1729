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
from spades_sdk.learn.vector import VectorEnv

__all__ = [
    "ACTIONS",
    "FIELDS",
    "OBSERVATION_SIZE",
    "VERSION",
    "PolicyBot",
    "VectorEnv",
    "action_mask",
    "action_of",
    "choice_of",
    "encode",
]
