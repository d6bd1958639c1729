from lib.made import PLACE
from spades_sdk import Bot, run


class Boxed(Bot):
    def bid(self, view):
        return int(view.options["bid"])

    def play(self, view):
        return view.legal_cards[PLACE]


run(Boxed)
