"""Train a Spades bot: one observation and action space, and environments that use them."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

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

# Not in `__all__`, so that `import *` works without the extra.
if TYPE_CHECKING:
    from spades_sdk.learn.aec import env as env
    from spades_sdk.learn.gym import gym_env as gym_env
else:

    def __getattr__(name):
        module = {"env": "aec", "gym_env": "gym"}.get(name)
        if module is None:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            return getattr(import_module(f"{__name__}.{module}"), name)
        except ModuleNotFoundError as error:
            if error.name == "pettingzoo" and sys.version_info >= (3, 15):
                raise ImportError(
                    "env needs PettingZoo, which has no release for Python 3.15 or later; use "
                    "gym_env or VectorEnv, or Python 3.14"
                ) from error
            raise ImportError(
                f"{name} needs {error.name}; install the extra: pip install 'spades-referee[learn]'"
            ) from error
