"""To turn a lost hand into a test, paste the position that `referee ask` prints."""

import unittest

from bot import Starter

from spades_sdk import Card, View


class StarterTest(unittest.TestCase):
    def test_bids_its_high_cards_and_long_spades(self):
        view = View.from_text("hand: SAK732 HA54 D986 C32")
        self.assertEqual(Starter().bid(view), 5)
        self.assertEqual(view.last_note, "high cards: 3, spades: 5")

    def test_wins_as_cheaply_as_it_can(self):
        view = View.from_text("""
            bids:  N 3, E 4, S 3, W 2
            plays: C2 CA C7 C5
            trick: H9
            hand:  SK73 HAJ4 D9862 C43
        """)
        self.assertEqual(Starter().play(view), Card.parse("HJ"))
