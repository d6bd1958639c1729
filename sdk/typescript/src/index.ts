export type { Bot, BotClass } from "./bot";
export { Card, Suit, trickWinner } from "./cards";
export { run } from "./launch";
export { makeView } from "./testing";
export type { BySeat, ByTeam, Rules, Seat, Team, View } from "./view";
