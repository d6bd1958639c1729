// Tests of what the starter's games leave out: escapes, blind nil, nearest bids and broken lines.
#include "spades.hpp"

#include <cassert>

const std::string offer = R"({"kind": "blind_nil", "seat": 3, "dealer": 1, "leader": 2,
"hand_number": 4, "hand": [], "legal_cards": [], "trick": [], "plays": [], "legal_bids": [],
"bids": [null, null, 0, null], "tricks": [0, 0, 0, 0], "score": [-120, 31], "bags": [0, 1],
"spades_broken": false, "seed": 4294967295, "rules": {"target": 500},
"options": {"text": "a\"]\\\n\u00e9\u2660\ud83c\udca1é", "half": "0.5"}})";

struct Gambler : spades::Bot {
  int bid(spades::View&) override { return 0; }
  spades::Card play(spades::View& view) override { return view.hand.at(0); }
  bool blind_nil(spades::View& view) override {
    view.note = "two\nlines";
    return true;
  }
};

template <typename Action>
bool throws(Action action) {
  try {
    action();
  } catch (const std::exception&) {
    return true;
  }
  return false;
}

int main() {
  std::string line = offer;
  std::replace(line.begin(), line.end(), '\n', ' ');
  spades::View view = spades::read_view(line);
  assert(view.options["text"] == "a\"]\\\né♠🂡é");
  assert(view.option("half", 9) == 0.5 && view.option("absent", 9) == 9);
  assert(throws([&] { view.option("text", 0); }));
  assert(view.bids[1] == spades::no_bid && view.bids[2] == 0 && view.score[0] == -120);
  assert(view.seed == 4294967295 && view.line["rules"]["target"].integer() == 500);
  Gambler bot;
  assert(spades::answer(bot, line) == "yes two lines");
  assert(spades::answer(bot, R"({"id":17,)" + line.substr(1)) == "17 yes two lines");
  assert(throws([&] { view.nearest_bid(3); }));
  auto nearest = [&](std::vector<int> legal, double wanted) {
    view.legal_bids = legal;
    return view.nearest_bid(wanted);
  };
  assert(nearest({0, 4, 6}, 0) == 0 && nearest({0, 4, 6}, 0.1) == 4 && nearest({0, 4, 6}, 5) == 4);
  assert(nearest({0, 4, 6}, 1e30) == 6 && nearest({0}, 3) == 0 && nearest({2, 3}, 0) == 2);
  std::string unknown = std::string(line).replace(line.find("blind_nil"), 9, "pass");
  assert(throws([&] { spades::answer(bot, unknown); }));
  for (std::size_t size = 0; size < line.size(); ++size) {
    assert(throws([&] { spades::read_view(line.substr(0, size)); }));
  }
}
