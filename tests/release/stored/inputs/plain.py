from spades_sdk import Bot, run


class Plain(Bot):
    def bid(self, view):
        print("bidding")
        view.note("always three")
        return 3

    def play(self, view):
        return view.legal_cards[0]


run(Plain)
