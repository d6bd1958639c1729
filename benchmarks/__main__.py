"""`python -m benchmarks [NAME...]`."""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from benchmarks import (
    audit,
    budgets,
    habits,
    hand_pairs,
    intervals,
    kits,
    ladder,
    ladder_settling,
    ladder_simulation,
    mixed,
    review,
    search,
    table,
    throughput,
    tune,
    tune_optimisers,
    vector,
)
from benchmarks.kills import run as kills

BENCHMARKS = {
    "throughput": throughput.report,
    "release": throughput.report_release,
    "concurrency": throughput.report_concurrency,
    "startup": budgets.report_startup,
    "scaling": budgets.report_scaling,
    "timeouts": budgets.report_timeouts,
    "kits": kits.report,
    "hand-pairs": hand_pairs.report,
    "intervals": intervals.report,
    "mixed": mixed.report,
    "tune": tune.report,
    "optimisers": tune_optimisers.report,
    "search": search.report,
    "guesses": search.report_guesses,
    "review": review.report_speed,
    "review-order": review.report_order,
    "habits": habits.report,
    "audit": audit.report_signalling,
    "audit-file": audit.report_file,
    "audit-honest": audit.report_honest,
    "audit-stronger": audit.report_stronger,
    "audit-looks": audit.report_looks,
    "table": table.report,
    "vector": vector.report,
    "ladder": ladder.report,
    "kills": kills.report,
    "pairing": ladder_simulation.report,
    "settling": ladder_settling.report,
    "settling-10": ladder_settling.report_ten,
    "settling-30": ladder_settling.report_thirty,
    "settling-slow": ladder_settling.report_slow,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"no benchmark is named {min(unknown)}; choose from {', '.join(BENCHMARKS)}")
    for name in names or ("throughput", "startup"):
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            BENCHMARKS[name](Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
