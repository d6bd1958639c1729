"""To turn a lost hand into a test, paste the position that `referee ask` prints."""

import unittest

from bot import Starter

from spades_sdk import Card, View


def play(bids):
    """The card that South plays to the nine of hearts."""
    view = View.from_text(f"""
        bids:  {bids}
        plays: C2 CA C7 C5
        trick: H9
        hand:  SK73 HAJ42 D986 C43
    """)
    return Starter().play(view)


class StarterTest(unittest.TestCase):
    def test_bids_its_high_cards_and_long_spades(self):
        view = View.from_text("hand: SAK732 HA54 D986 C32")
        self.assertEqual(Starter().bid(view), 5)
        self.assertEqual(view.last_note, "points: 20, nil risk: 25")

    def test_bids_nil_with_a_weak_hand(self):
        self.assertEqual(Starter().bid(View.from_text("hand: S32 HJ542 D9863 C732")), 0)

    def test_wins_as_cheaply_as_it_can(self):
        self.assertEqual(play("N 3, E 4, S 3, W 2"), Card.parse("HJ"))

    def test_ducks_for_its_nil(self):
        self.assertEqual(play("N 3, E 4, S nil, W 2"), Card.parse("H4"))

    def test_covers_its_partners_nil(self):
        self.assertEqual(play("N nil, E 4, S 3, W 2"), Card.parse("HA"))
