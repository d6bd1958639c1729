// Cards, views and the loop of a Spades bot on standard input and output.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "json.hpp"

namespace spades {

inline constexpr std::string_view suit_letters = "CDHS", rank_letters = "23456789TJQKA";
inline constexpr int no_bid = -1;

enum class Suit { Clubs, Diamonds, Hearts, Spades };

// A card, written suit first: SA, HT, C2.
struct Card {
  Suit suit;
  int rank;  // 2 to 14, the ace.

  static Card parse(const std::string& name) {
    if (name.size() == 2) {
      std::size_t suit = suit_letters.find(name[0]), rank = rank_letters.find(name[1]);
      if (suit < 4 && rank < 13) return {static_cast<Suit>(suit), static_cast<int>(rank) + 2};
    }
    throw std::invalid_argument(name + " is not a card; write the suit first, as in SA, HT or C2");
  }

  std::string text() const {
    return {suit_letters.at(static_cast<int>(suit)), rank_letters.at(rank - 2)};
  }

  bool operator==(Card other) const { return suit == other.suit && rank == other.rank; }
  bool operator!=(Card other) const { return !(*this == other); }
};

// Reads cards with spaces between them: "SA HT C2".
inline std::vector<Card> parse_cards(const std::string& names) {
  std::vector<Card> cards;
  std::istringstream words(names);
  for (std::string name; words >> name;) cards.push_back(Card::parse(name));
  return cards;
}

// The seat that is winning a full or partial trick.
inline int trick_winner(const std::vector<Card>& trick, int leader) {
  std::size_t best = 0;
  for (std::size_t index = 1; index < trick.size(); ++index) {
    Card card = trick[index], top = trick[best];
    if (card.suit == top.suit ? card.rank > top.rank : card.suit == Suit::Spades) best = index;
  }
  return (leader + static_cast<int>(best)) % 4;
}

// What one seat knows at one decision. Seats are 0 to 3 for N, E, S, W.
struct View {
  int seat = 0, dealer = 3, leader = 0, hand_number = 0;
  std::vector<Card> hand, legal_cards, trick, plays;
  std::vector<int> legal_bids;                              // Ascending; 0 is nil.
  std::array<int, 4> bids{no_bid, no_bid, no_bid, no_bid};  // By seat; 0 for either nil.
  std::array<int, 4> tricks{};                              // By seat.
  std::array<int, 2> score{}, bags{};                       // By team, before this hand.
  bool spades_broken = false;
  std::uint32_t seed = 0;  // The same whenever this decision is asked.
  std::map<std::string, std::string> options;
  Json line;         // All that the referee sent, such as line["rules"]["target"].integer().
  std::string note;  // Set it to leave a remark for the replay.

  int partner() const { return seat ^ 2; }
  int team() const { return seat & 1; }

  // The legal bid nearest to this one, or the lower of two. Nil only if asked for, or forced.
  int nearest_bid(double wanted) const {
    if (legal_bids.empty()) throw std::logic_error("nearest_bid is for a bid, and none is asked");
    int best = legal_bids.front();
    for (int bid : legal_bids) {
      if ((best == 0 && wanted != 0) || 2 * wanted > best + bid) best = bid;
    }
    return best;
  }

  // An option from bot.toml or --option, as a number.
  double option(const std::string& name, double fallback) const {
    auto found = options.find(name);
    if (found == options.end()) return fallback;
    const char* text = found->second.c_str();
    char* end = nullptr;
    double value = std::strtod(text, &end);
    if (end == text || *end) throw std::invalid_argument(name + " must be a number: " + text);
    return value;
  }
};

inline View read_view(std::string_view text) {
  View view;
  const Json& line = view.line = JsonReader(text).read();
  auto cards = [&](std::string_view name) {
    const std::vector<Json>& items = line[name].items;
    std::vector<Card> found;
    found.reserve(items.size());
    for (const Json& item : items) found.push_back(Card::parse(item.text));
    return found;
  };
  view.seat = line["seat"].integer();
  view.dealer = line["dealer"].integer();
  view.leader = line["leader"].integer();
  view.hand_number = line["hand_number"].integer();
  view.hand = cards("hand");
  view.legal_cards = cards("legal_cards");
  view.trick = cards("trick");
  view.plays = cards("plays");
  for (const Json& bid : line["legal_bids"].items) view.legal_bids.push_back(bid.integer());
  for (std::size_t seat = 0; seat < 4; ++seat) {
    const Json& bid = line["bids"].items.at(seat);
    view.bids[seat] = bid.text == "null" ? no_bid : bid.integer();
    view.tricks[seat] = line["tricks"].items.at(seat).integer();
  }
  for (std::size_t team = 0; team < 2; ++team) {
    view.score[team] = line["score"].items.at(team).integer();
    view.bags[team] = line["bags"].items.at(team).integer();
  }
  view.spades_broken = line["spades_broken"].text == "true";
  view.seed = static_cast<std::uint32_t>(std::stoul(line["seed"].text));
  for (const Json& option : line["options"].items) view.options[option.key] = option.text;
  return view;
}

// One bot answers for many games in turn, so the view is all that it can rely on.
struct Bot {
  virtual ~Bot() = default;
  virtual int bid(View& view) = 0;  // 0 is nil.
  virtual Card play(View& view) = 0;
  virtual bool blind_nil(View&) { return false; }  // Asked if bot.toml has blind_nil = true.
};

// The line that answers one of the referee's.
inline std::string answer(Bot& bot, std::string_view line) {
  View view = read_view(line);
  const std::string& kind = view.line["kind"].text;
  std::string choice;
  if (kind == "play") {
    choice = bot.play(view).text();
  } else if (kind == "bid") {
    int bid = bot.bid(view);
    choice = bid == 0 ? "nil" : std::to_string(bid);
  } else if (kind == "blind_nil") {
    choice = bot.blind_nil(view) ? "yes" : "no";
  } else {
    throw std::runtime_error("this SDK knows no decision of kind " + kind + "; update it");
  }
  std::replace(view.note.begin(), view.note.end(), '\n', ' ');
  if (const Json* id = view.line.find("id")) choice = id->text + " " + choice;
  return view.note.empty() ? choice : choice + " " + view.note;
}

// Plays until the referee is done, and returns the exit status. Log to std::cerr, never std::cout.
inline int run(Bot& bot) {
  std::ios::sync_with_stdio(false);
  try {
    for (std::string line; std::getline(std::cin, line);) {
      // Flushed one by one, so that each decision is billed for its own time.
      std::cout << answer(bot, line) << std::endl;
    }
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << std::endl;
    return 1;
  }
  return 0;
}

}  // namespace spades
