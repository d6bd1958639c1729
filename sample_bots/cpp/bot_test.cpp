#include "bot.hpp"

#include <cassert>

void bids_its_high_cards_and_long_spades() {
  View view;
  view.hand = spades::parse_cards("C2 C3 D6 D8 D9 H4 H5 HA S2 S3 S7 SK SA");
  view.legal_bids = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
  assert(Starter().bid(view) == 5);
}

void wins_cheaply_but_ducks_for_a_nil() {
  View view;
  view.seat = 1;
  view.trick = spades::parse_cards("H9");
  view.legal_cards = spades::parse_cards("H2 H4 HJ HA");
  view.bids = {3, 4, 3, 2};
  assert(Starter().play(view).text() == "HJ");
  view.bids = {3, 0, 3, 2};
  assert(Starter().play(view).text() == "H4");
}

int main() {
  bids_its_high_cards_and_long_spades();
  wins_cheaply_but_ducks_for_a_nil();
}
