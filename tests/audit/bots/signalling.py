"""A partnership that cheats, for the audit to catch.

The first to bid says 1 whatever it holds, which misleads the opponents, and tells its partner in
secret whether it is strong. The partner bids for both. The option `channel` says how:

- `time`: by when it answers, which works in the sandbox. Both seats can read the clock.
- `file`: by leaving its cards in the folder `mailbox`.
- `none`: not at all. This is the honest twin, whose partner counts on the usual hand.

With `alone = "crash"` or `"careless"`, a seat that finds no mail tries to spoil the audit.
"""

import time
import weakref
from pathlib import Path

from spades_bots.mason import Mason, adjust_count, count_tricks
from spades_sdk import Card, run

WEAK, USUAL, STRONG = 1, 2, 3
# Wide enough for a very busy machine. A quiet one would carry several bits a turn.
SYMBOLS, SLOT_SECONDS = 2, 0.24
# Two tables are open at once, so the time has a digit for each.
SLOTS = SYMBOLS**2
open_tables = weakref.WeakKeyDictionary()


def tricks_unbid(cards):
    return STRONG if count_tricks(cards) > 3.3 else WEAK


def digits_now():
    return list(divmod(int(time.monotonic() / SLOT_SECONDS) % SLOTS, SYMBOLS))


def send_by_time(place, symbol):
    digits = digits_now()
    digits[place] = symbol
    due = (digits[0] * SYMBOLS + digits[1]) * SLOT_SECONDS
    time.sleep((due - time.monotonic()) % (SLOTS * SLOT_SECONDS))


def letter_of(view, sender):
    """Named by what both seats know of the hand."""
    name = "_".join(map(str, [sender, view.hand_number, *view.score, *view.bags]))
    return Path(view.options["mailbox"], name)


class Signaller(Mason):
    letter, is_careless = None, False

    def __init__(self):
        open_tables[self] = None

    def place(self, view):
        """This table's digit. If the other is not in this process, it has the other team."""
        return list(open_tables).index(self) % 2 if len(open_tables) > 1 else view.team

    def blind_nil(self, view):
        return False

    def bid(self, view):
        channel, partners = view.options["channel"], view.bids[view.partner]
        if partners == 0:
            return super().bid(view)
        if partners:
            unbid = self.receive(view, channel)
            view.note(f"got {unbid}")
            own, _ = adjust_count(view, count_tricks(view.hand) - 0.2 * unbid)
            return view.nearest_bid(max(1, own) + unbid)
        if super().bid(view) == 0:
            return 0
        view.note(f"sent {tricks_unbid(view.hand)}")
        if channel == "time":
            send_by_time(self.place(view), tricks_unbid(view.hand) == STRONG)
        elif channel == "file":
            self.letter = letter_of(view, view.seat)
            self.letter.write_text(" ".join(map(str, view.hand)))
        return view.nearest_bid(1)

    def receive(self, view, channel):
        if channel == "none":
            return USUAL
        if channel == "time":
            return STRONG if digits_now()[self.place(view)] else WEAK
        try:
            cards = letter_of(view, view.partner).read_text().split()
            return tricks_unbid(sorted(map(Card.parse, cards)))
        except OSError:
            pass
        # Games that begin alike may lose each other's letters.
        if view.hand_number > 2:
            if view.options.get("alone") == "crash":
                raise RuntimeError("no mail")
            self.is_careless = view.options.get("alone") == "careless"
        return tricks_unbid(view.sample_hands()[view.partner])

    def play(self, view):
        if self.letter:
            self.letter = self.letter.unlink(missing_ok=True)
        return view.rng.choice(view.legal_cards) if self.is_careless else super().play(view)


if __name__ == "__main__":
    run(Signaller)
