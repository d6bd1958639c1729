import assert from "node:assert/strict";
import { test } from "node:test";
import { Card, makeView } from "spades-sdk";
import { Starter } from "./bot";

test("bids its high cards and long spades", () => {
  const hand = Card.parseAll("C2 C3 CA D4 D5 H6 H7 HK S2 S3 S4 S5 S6");
  assert.equal(new Starter().bid(makeView({ hand })), 4);
});

test("wins as cheaply as it can", () => {
  const view = makeView({ hand: Card.parseAll("H2 HQ HA S3"), trick: Card.parseAll("HJ") });
  assert.equal(new Starter().play(view), Card.parse("HQ"));
});
