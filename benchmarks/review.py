"""Whether a review ranks bots truly, whether its coach is fair, and what a default one costs."""

from __future__ import annotations

from pathlib import Path
from statistics import fmean, stdev

from benchmarks.running import referee
from referee import read_record
from spades_sdk import View

STARTER = Path(__file__).parent.parent / "sample_bots" / "python" / "starter"
_REFERENCE_DEALS = 300


def report_order(folder: Path) -> None:
    """Ten games of each bot against mason."""
    for number, bot in enumerate(("random", STARTER, "mason", "charlie", "ace")):
        record = f"{number}.jsonl"
        games = "--games", 10, "--seed", "review-held-out", "--no-clock"
        referee(folder, "match", f"it={bot}", "mason", *games, "--out", record)
        run = referee(folder, "review", record, "--bot", "it", "--games", 10, "--json")
        (found,) = run.summary["bots"]
        value, low, high = found["loss_per_hand"].values()
        print(
            f"{Path(bot).name:8} loses {value:5.1f} ({low:.1f} to {high:.1f}) in "
            f"{found['hands']} hands, {found['mistakes']} mistakes; {run.cpu_seconds:.0f} CPU s",
            flush=True,
        )


def report_speed(folder: Path) -> None:
    games = "--games", 4000, "--seed", "review-speed"
    referee(folder, "match", STARTER, "mason", *games, "--out", "m.jsonl")
    run = referee(folder, "review", "m.jsonl", "--json")
    print(
        f"{run.summary['games']} games, {run.summary['hands']} hands: {run.seconds:.0f} s, "
        f"{run.cpu_seconds:.0f} CPU s, {run.peak_megabytes:.0f} MB"
    )


def report_bias(folder: Path) -> None:
    """How far ace overstates the gap from mason's choice to his own, in points a hand.

    The reference plays both choices out on the same number of deals, and drops neither.
    """
    from spades_bots import ace
    from spades_sdk import search

    referee(folder, "match", "mason", "mason", "--games", 8, "--no-duplicate",
            "--seed", "review-bias", "--out", "m.jsonl")  # fmt: skip
    errors: dict[str, dict[tuple[int, int], float]] = {"race": {}, "survey": {}}
    for game in read_record(folder / "m.jsonl"):
        for view, made, _, hand, *_ in game.decisions():
            if len(choices := view.legal_cards or view.legal_bids) < 2:
                continue
            cards = ace.CARDS_FOR_A_CARD if view.kind == "play" else ace.CARDS_FOR_A_BID
            if (best := next(iter(ace.survey(_reseeded(view, 1), choices, cards)))) == made:
                continue
            deals = search.sample(_reseeded(view, 2), _REFERENCE_DEALS)
            true = search.evaluate(view, deals, ace.by_network, [best, made])
            for name, sums in errors.items():
                found = getattr(ace, name)(_reseeded(view, 3), choices, cards)
                error = found[best].points - found[made].points
                error -= true[best].points - true[made].points
                sums[game.number, hand] = sums.get((game.number, hand), 0) + error / 2
    for name, sums in errors.items():
        margin = 1.96 * stdev(sums.values()) / len(sums) ** 0.5
        print(f"{name:6} {fmean(sums.values()):+.1f} ± {margin:.1f} a team, in {len(sums)} hands")


def _reseeded(view: View, look: int) -> View:
    seed = (view.seed + look) % 2**32
    return View.from_text(str(view).replace(str(view.seed), str(seed)))
