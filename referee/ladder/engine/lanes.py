"""How a machine's CPUs are shared between matches and the checks of uploads."""

from __future__ import annotations

from dataclasses import dataclass

CHECKS_AT_ONCE = 2
"""Two, so that one long build keeps nobody else waiting."""


@dataclass(frozen=True)
class Lanes:
    """The most that may run together."""

    matches: int
    long_matches: int
    """Of the matches, those of a final or of bots that think for minutes."""
    jobs: int
    """Matches and checks. Each claims a CPU, and two on one would be timed unfairly."""

    @classmethod
    def of_machine(cls, cores: int, at_once: int) -> Lanes:
        """Long matches get half of the cores, and one more lane is kept for short ones."""
        if at_once:
            return cls(at_once, at_once, max(cores, at_once + 1))
        half = max(1, cores // 2)
        # On a single core, a long match would otherwise hold up every upload.
        return cls(min(cores, half + 1), half, max(cores, 2))

    @classmethod
    def of_cluster(cls, matches: int) -> Lanes:
        return cls(matches, matches, matches + CHECKS_AT_ONCE)
