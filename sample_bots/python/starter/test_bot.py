import unittest

from bot import cheapest

from spades_sdk import Card


class CheapestTest(unittest.TestCase):
    def test_spades_are_kept_for_last(self):
        cards = [Card.parse(name) for name in ("CK", "H9", "S2")]
        self.assertEqual(cheapest(cards), Card.parse("H9"))
