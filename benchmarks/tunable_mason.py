"""Mason with his bidding constants as options. `colour` has no effect."""

from spades_bots import mason
from spades_sdk import View, run


class TunableMason(mason.Mason):
    def bid(self, view: View) -> int:
        shift, caution, listening, wariness = (
            float(view.options[key]) for key in ("shift", "caution", "listening", "wariness")
        )
        tricks = mason.count_tricks(view.hand)
        if tricks < 2.5 and mason.nil_chance(view.hand) >= mason.nil_chance_needed(view) + caution:
            return view.nearest_bid(0)
        room = sum(3.1 - (bid or 1.5) for bid in view.bids if bid is not None)
        tricks += shift + listening * room + wariness * (view.bags[view.team] - 4) / 10
        return view.nearest_bid(max(1, mason.adjust_count(view, tricks)[0]))


if __name__ == "__main__":
    run(TunableMason)
