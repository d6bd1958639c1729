from spades_bots.mason import Mason
from spades_sdk import run


class Stumbler(Mason):
    def bid(self, view):
        assert view.seed % 25, "stumbled"
        bid = super().bid(view)
        view.note(f"worth {bid}")
        return bid - (bid > 3)


run(Stumbler)
