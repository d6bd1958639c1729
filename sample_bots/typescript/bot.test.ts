import assert from "node:assert/strict";
import { test } from "node:test";
import { Card, makeView } from "spades-sdk";
import { Starter } from "./bot";

test("bids its high cards and long spades", () => {
  const hand = Card.parseAll("C2 C3 D6 D8 D9 H4 H5 HA S2 S3 S7 SK SA");
  assert.equal(new Starter().bid(makeView({ hand })), 5);
});

test("wins cheaply, but ducks for a nil", () => {
  const cards = { hand: Card.parseAll("H2 H4 HJ HA S3"), trick: Card.parseAll("H9") };
  assert.equal(new Starter().play(makeView({ ...cards, bids: [4, 3, 2, 3] })), Card.parse("HJ"));
  assert.equal(new Starter().play(makeView({ ...cards, bids: [0, 3, 2, 3] })), Card.parse("H4"));
});
