import assert from "node:assert/strict";
import { test } from "node:test";
import { Card, makeView, Suit, trickWinner } from "../src";

test("every card reads back as itself", () => {
  assert.equal(new Set(Card.deck.map(String)).size, 52);
  for (const card of Card.deck) {
    assert.equal(Card.parse(`${card}`), card);
    assert.equal(Card.of(card.suit, card.rank), card);
  }
  assert.equal(Card.parse(" h10 "), Card.of(Suit.Hearts, 10));
});

test("what is no card is refused", () => {
  assert.throws(() => Card.parse("AS"), /write the suit first/);
  assert.throws(() => Card.of(Suit.Clubs, 15), /ranks are 2 to 14/);
});

test("the highest spade wins, or else the highest card of the suit led", () => {
  assert.equal(trickWinner(Card.parseAll("H5 CA H9 H2"), 0), 2);
  assert.equal(trickWinner(Card.parseAll("HA S2 S3 HK"), 3), 1);
  assert.equal(trickWinner(Card.parseAll("D2 HA"), 1), 1);
});

test("a view for a test fills in what follows from the rest", () => {
  const hand = Card.parseAll("C2 H3 SA");
  const view = makeView({ seat: 1, hand, plays: Card.parseAll("D2 D3 D4 D5 H9 HT") });
  assert.deepEqual([view.partner, view.team, view.opponents, view.leader], [3, 1, 0, 3]);
  assert.deepEqual(view.legalCards, Card.parseAll("H3"));
  assert.deepEqual(makeView({ hand }).legalCards, Card.parseAll("C2 H3"));
});

test("the nearest bid is the lower of two, and nil only if asked for or forced", () => {
  const nearest = (legalBids: number[], bid: number) => makeView({ legalBids }).nearestBid(bid);
  const found = [0, 0.1, 5, 5.1, 1e30].map((bid) => nearest([0, 4, 6], bid));
  assert.deepEqual(found, [0, 4, 4, 6, 6]);
  assert.deepEqual([nearest([0], 3), nearest([2, 3], 0)], [0, 2]);
  assert.throws(() => nearest([], 3), /is for a bid/);
});
