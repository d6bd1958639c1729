"""A bot that uses 5 ms of CPU for every decision."""

from time import thread_time

from spades_sdk import Bot, Card, View, run


def burn() -> None:
    until = thread_time() + 0.005
    while thread_time() < until:
        pass


class Burner(Bot):
    def bid(self, view: View) -> int:
        burn()
        return view.nearest_bid(3)

    def play(self, view: View) -> Card:
        burn()
        return view.legal_cards[0]


if __name__ == "__main__":
    run(Burner)
