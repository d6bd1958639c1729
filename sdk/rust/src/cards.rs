//! Cards, and who wins a trick.

use std::{error::Error, fmt, str::FromStr};

const SUIT_LETTERS: &[u8] = b"CDHS";
const RANK_LETTERS: &[u8] = b"23456789TJQKA";

/// Spades are trumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

impl Suit {
    /// In ascending order.
    pub const ALL: [Suit; 4] = [Suit::Clubs, Suit::Diamonds, Suit::Hearts, Suit::Spades];
}

/// Written suit first, as in `SA`, `HT` and `C2`. Cards sort by suit and then by rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Card(u8);

impl Card {
    /// Panics unless the rank is from 2 to 14.
    pub const fn new(suit: Suit, rank: u8) -> Card {
        assert!(2 <= rank && rank <= 14, "a rank runs from 2 to 14");
        Card(16 * suit as u8 + rank)
    }

    pub const fn suit(self) -> Suit {
        Suit::ALL[self.0 as usize / 16]
    }

    /// From 2 to 14, the ace.
    pub const fn rank(self) -> u8 {
        self.0 % 16
    }

    pub(crate) fn from_wire(number: i32) -> Option<Card> {
        (number < 64 && (2..=14).contains(&(number % 16))).then_some(Card(number as u8))
    }

    pub(crate) fn to_wire(self) -> i32 {
        self.0.into()
    }

    fn beats(self, best: Card) -> bool {
        if self.suit() == best.suit() {
            self > best
        } else {
            self.suit() == Suit::Spades
        }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suit = char::from(SUIT_LETTERS[self.suit() as usize]);
        let rank = char::from(RANK_LETTERS[usize::from(self.rank() - 2)]);
        f.pad(&format!("{suit}{rank}"))
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Card {
    type Err = ParseCardError;

    fn from_str(text: &str) -> Result<Card, ParseCardError> {
        let find = |letters: &[u8], letter: &u8| {
            letters.iter().position(|l| l.eq_ignore_ascii_case(letter))
        };
        if let [suit, rank] = text.trim().as_bytes()
            && let Some(suit) = find(SUIT_LETTERS, suit)
            && let Some(rank) = find(RANK_LETTERS, rank)
        {
            return Ok(Card::new(Suit::ALL[suit], rank as u8 + 2));
        }
        Err(ParseCardError(text.to_owned()))
    }
}

/// The text names no card.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseCardError(String);

impl fmt::Display for ParseCardError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is not a card; write one like SA, HT or C2", self.0)
    }
}

impl Error for ParseCardError {}

/// The seat that is winning a full or partial trick led by `leader`.
pub fn trick_winner(trick: &[Card], leader: usize) -> usize {
    let mut best = 0;
    for (index, card) in trick.iter().enumerate() {
        if card.beats(trick[best]) {
            best = index;
        }
    }
    (leader + best) % 4
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire;

    #[test]
    fn every_card_has_the_name_and_number_of_the_protocol() {
        let deck: Vec<Card> = (-99..300).filter_map(Card::from_wire).collect();
        assert_eq!(deck.len(), 52);
        for card in deck {
            let name = wire::Card::try_from(card.to_wire()).unwrap().as_str_name();
            assert_eq!(name, format!("CARD_{card}"));
            assert_eq!(card.to_string().to_lowercase().parse(), Ok(card));
        }
    }

    #[test]
    fn other_text_is_no_card() {
        for text in ["", "S", "AS", "S1", "S10", "é"] {
            assert!(text.parse::<Card>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_highest_spade_wins_or_else_the_highest_of_the_suit_led() {
        for (names, winner) in [("D5", 3), ("D5 HA D9 CA", 1), ("HA S2 S3 HK", 1)] {
            let trick: Vec<Card> = names.split(' ').map(|n| n.parse().unwrap()).collect();
            assert_eq!(trick_winner(&trick, 3), winner, "{names}");
        }
    }
}
