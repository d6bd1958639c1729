"""What an environment does with an action that its mask rules out."""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import NDArray

Illegal = Literal["raise", "random"]


def checked(illegal: Illegal) -> Illegal:
    if illegal not in ("raise", "random"):
        raise ValueError(f'illegal must be "raise" or "random", not {illegal!r}')
    return illegal


def refusal(action: int, mask: NDArray[np.bool_], where: str = "") -> ValueError:
    problem = f"action {action} is illegal{where}; legal: {np.flatnonzero(mask).tolist()}"
    advice = '. Choose by the action mask, or pass illegal="random" to play a random legal action'
    return ValueError(problem + advice if 0 <= action < len(mask) else problem)
