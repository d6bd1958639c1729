from spades_sdk import Bot, run


class Tunable(Bot):
    def bid(self, view):
        boldness = float(view.options["boldness"])
        assert boldness > 0.3, "too timid"
        return round(3 * boldness)

    def play(self, view):
        return view.legal_cards[0]


run(Tunable)
