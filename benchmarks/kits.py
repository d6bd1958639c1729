"""Decisions per second of each starter kit, in a match against itself."""

from __future__ import annotations

from pathlib import Path

from benchmarks.running import referee
from referee.kits.files import LANGUAGES, kits_root, starter_folder


def report(folder: Path) -> None:
    rates = {}
    for language in LANGUAGES:
        starter = kits_root() / starter_folder(language)
        match = ("match", starter, starter, "--games", 1000, "--seed", 1, "--shared-process")
        summary = referee(folder, *match, "--json").summary
        rate = rates[language] = summary["decisions"] / summary["seconds"]
        print(f"{language:12}{rate:10,.0f} decisions/s{rate / rates['python']:6.2f} x Python")
