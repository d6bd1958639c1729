// A simple Spades bot. Change it, then see whether it got better with `referee match`.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>
#include <vector>

#include "spades.hpp"

using spades::Card;
using spades::View;

inline bool is_spade(Card card) { return card.suit == spades::Suit::Spades; }

inline int high_card_points(Card card) {
  return card.rank == 14 ? 4 : card.rank == 13 ? 3 : card.rank == 12 ? 1 : 0;
}

// High cards endanger a nil, and so does any spade.
inline int nil_risk(Card card) {
  return is_spade(card) ? std::max(2, card.rank - 6) : std::max(0, card.rank - 10);
}

// Spades are dearest, then high ranks. The suit settles a tie.
inline bool is_cheaper(Card a, Card b) {
  return std::tuple(is_spade(a), a.rank, a.suit) < std::tuple(is_spade(b), b.rank, b.suit);
}

// Tricks hurt a nil, and a team that has made its bid and has bags enough.
inline bool should_duck(const View& view) {
  int mine = view.bids[view.seat], partners = view.bids[view.partner()];
  int extra = view.tricks[view.seat] + view.tricks[view.partner()] - mine - partners;
  bool has_enough = extra >= 0 && view.bags[view.team()] + extra >= view.option("max_bags", 4);
  return mine == 0 || (partners != 0 && has_enough);
}

struct Starter : spades::Bot {
  // A trick for four points, and three points for each spade after the second.
  int bid(View& view) override {
    int points = 0, risk = 0, trumps = 0;
    for (Card card : view.hand) {
      points += high_card_points(card);
      risk += nil_risk(card);
      trumps += is_spade(card);
    }
    points += 3 * std::max(0, trumps - 2);
    view.note = "points: " + std::to_string(points) + ", nil risk: " + std::to_string(risk);
    double tricks = points / 4.0 + view.option("boldness", 0);
    if (risk <= view.option("max_nil_risk", 10) && view.bids[view.partner()] != 0) {
      return view.nearest_bid(0);
    }
    return view.nearest_bid(std::max(1.0, std::floor(tricks)));
  }

  // Duck, cover partner's nil, lead an ace, or win as cheaply as possible.
  Card play(View& view) override {
    std::vector<Card> legal = view.legal_cards, winners, losers, aces;
    std::sort(legal.begin(), legal.end(), is_cheaper);
    for (Card card : legal) {
      std::vector<Card> trick = view.trick;
      trick.push_back(card);
      (spades::trick_winner(trick, view.leader) == view.seat ? winners : losers).push_back(card);
      if (card.rank == 14) aces.push_back(card);
    }
    Card cheapest = legal.front();
    if (should_duck(view)) return losers.empty() ? cheapest : losers.back();
    if (view.bids[view.partner()] == 0) return winners.empty() ? cheapest : winners.back();
    if (view.trick.empty()) return aces.empty() ? cheapest : aces.front();
    if (spades::trick_winner(view.trick, view.leader) == view.partner()) return cheapest;
    return winners.empty() ? cheapest : winners.front();
  }
};
