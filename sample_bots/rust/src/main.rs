//! A simple Spades bot. Change it, then see whether it got better with `referee match`.

use spades_sdk::{Bot, Card, Suit, View, run, trick_winner};

struct Starter;

impl Bot for Starter {
    /// A trick for four points, and three points for each spade after the second.
    fn bid(&mut self, view: &View) -> u8 {
        let spades = view.hand.iter().filter(|card| is_spade(card)).count() as i32;
        let points = view.hand.iter().map(high_card_points).sum::<i32>() + 3 * (spades - 2).max(0);
        let risk: i32 = view.hand.iter().map(nil_risk).sum();
        view.note(format!("points: {points}, nil risk: {risk}"));
        let tricks = f64::from(points) / 4.0 + option(view, "boldness", 0.0);
        let is_weak = f64::from(risk) <= option(view, "max_nil_risk", 10.0);
        if is_weak && view.bids[view.partner()] != Some(0) {
            return view.nearest_bid(0);
        }
        view.nearest_bid(tricks.floor().max(1.0))
    }

    /// Duck, cover partner's nil, lead an ace, or win as cheaply as possible.
    fn play(&mut self, view: &View) -> Card {
        let (mut legal, trick) = (view.legal_cards.clone(), view.trick());
        legal.sort_by_key(cost);
        let wins =
            |card: &Card| trick_winner(&[trick, &[*card]].concat(), view.leader) == view.seat;
        let mut cards = legal.iter().copied();
        let choice = if should_duck(view) {
            cards.rfind(|card| !wins(card))
        } else if view.bids[view.partner()] == Some(0) {
            cards.rfind(wins)
        } else if trick.is_empty() {
            cards.find(|card| card.rank() == 14)
        } else if trick_winner(trick, view.leader) == view.partner() {
            None
        } else {
            cards.find(wins)
        };
        choice.unwrap_or(legal[0])
    }
}

/// Tricks hurt a nil, and a team that has made its bid and has bags enough.
fn should_duck(view: &View) -> bool {
    let [mine, partners] = [view.seat, view.partner()].map(|seat| view.bids[seat].unwrap_or(0));
    let won = view.tricks[view.seat] + view.tricks[view.partner()];
    let extra = f64::from(won) - f64::from(mine + partners);
    let bags = f64::from(view.bags[view.team()]) + extra;
    let has_enough = extra >= 0.0 && bags >= option(view, "max_bags", 4.0);
    mine == 0 || (partners != 0 && has_enough)
}

fn high_card_points(card: &Card) -> i32 {
    match card.rank() {
        14 => 4,
        13 => 3,
        12 => 1,
        _ => 0,
    }
}

/// High cards endanger a nil, and so does any spade.
fn nil_risk(card: &Card) -> i32 {
    let rank = i32::from(card.rank());
    if is_spade(card) {
        (rank - 6).max(2)
    } else {
        (rank - 10).max(0)
    }
}

/// Spades are dearest, then high ranks. The suit settles a tie.
fn cost(card: &Card) -> (bool, u8, Suit) {
    (is_spade(card), card.rank(), card.suit())
}

fn is_spade(card: &Card) -> bool {
    card.suit() == Suit::Spades
}

fn option(view: &View, name: &str, default: f64) -> f64 {
    match view.options.get(name).map(|text| text.parse()) {
        None => default,
        Some(Ok(value)) => value,
        Some(Err(error)) => panic!("{name} must be a number: {error}"),
    }
}

fn main() {
    run(|| Starter)
}

#[cfg(test)]
mod tests;
