#include "bot.hpp"

int main() {
  Starter bot;
  return spades::run(bot);
}
