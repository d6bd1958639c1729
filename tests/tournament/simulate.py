"""Pairs between players of known strength."""

import numpy as np


def draw_quarters(random, lead, pairs, tied=0.5, luck=None):
    """Pair scores whose mean is what the Elo lead predicts. `tied` of the most that can be, are."""
    mean = 1 / (1 + 10 ** (-lead / 400))
    level = tied * 2 * min(mean, 1 - mean)
    luck = random.random(pairs) if luck is None else luck
    lost = 1 - mean - level / 2
    return np.where(luck < lost, 0, np.where(luck < lost + level, 2, 4)).astype(np.uint8)


def draw_counts(random, lead, pairs, tied=0.5):
    return np.bincount(draw_quarters(random, lead, pairs, tied), minlength=5).tolist()


def covers(rating, truth):
    return rating.low <= truth <= rating.high
