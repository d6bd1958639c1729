//! A simple Spades bot. Change it, then see whether it got better with `referee match`.

use spades_sdk::{BlindNil, Bot, Card, Suit, View, run, trick_winner};

struct Starter;

impl Bot for Starter {
    /// Gamble only when far behind.
    const BLIND_NIL: Option<BlindNil<Self>> =
        Some(|_bot, view| view.score[1 - view.team()] - view.score[view.team()] >= 400);

    /// A trick for each ace and king, and for each spade after the third.
    fn bid(&mut self, view: &View) -> u8 {
        let high_cards = view.hand.iter().filter(|card| card.rank() >= 13).count();
        let spades = view.hand.iter().filter(|card| is_spade(card)).count();
        view.note(format!("high cards: {high_cards}, spades: {spades}"));
        let boldness = view.options.get("boldness").map_or("0", String::as_str);
        let boldness: i64 = boldness.parse().expect("boldness must be an integer");
        let tricks = (high_cards + spades.saturating_sub(3)) as i64 + boldness;
        let highest = view.legal_bids[view.legal_bids.len() - 1];
        tricks.max(1).min(highest.into()) as u8
    }

    /// Lead an ace or any card. Win as cheaply as possible, unless partner is winning.
    fn play(&mut self, view: &View) -> Card {
        let (legal, trick) = (&view.legal_cards, view.trick());
        if trick.is_empty() {
            let ace = legal.iter().find(|card| card.rank() == 14);
            return *ace.unwrap_or(&legal[view.seed as usize % legal.len()]);
        }
        if trick_winner(trick, view.leader) == view.partner() {
            return cheapest(legal);
        }
        let mut winners = legal.clone();
        winners.retain(|&card| trick_winner(&[trick, &[card]].concat(), view.leader) == view.seat);
        cheapest(if winners.is_empty() { legal } else { &winners })
    }
}

/// The lowest rank, keeping spades for last. Of equals, the first.
fn cheapest(cards: &[Card]) -> Card {
    let cost = |card: &&Card| (is_spade(card), card.rank());
    *cards.iter().min_by_key(cost).expect("some card is legal")
}

fn is_spade(card: &Card) -> bool {
    card.suit() == Suit::Spades
}

fn main() {
    run(|| Starter)
}

#[cfg(test)]
mod tests;
