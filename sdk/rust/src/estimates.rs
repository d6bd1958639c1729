//! What a bot thinks its choices are worth.

use crate::{Card, wire};

const MAX_ESTIMATES: usize = 14;

/// What [`View::report`](crate::View::report) is about. A `bool`, a `u8` and a `Card` convert.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    BlindNil(bool),
    Bid(u8),
    Card(Card),
}

impl From<bool> for Choice {
    fn from(is_bid: bool) -> Choice {
        Choice::BlindNil(is_bid)
    }
}

impl From<u8> for Choice {
    fn from(bid: u8) -> Choice {
        Choice::Bid(bid)
    }
}

impl From<Card> for Choice {
    fn from(card: Card) -> Choice {
        Choice::Card(card)
    }
}

/// Replaces an earlier estimate for the same choice.
pub(crate) fn add(
    estimates: &mut Vec<wire::Estimate>,
    choice: Choice,
    points: Option<f64>,
    win: Option<f64>,
) {
    let estimate = wire::Estimate {
        choice: Some(match choice {
            Choice::BlindNil(is_bid) => wire::estimate::Choice::BlindNil(is_bid),
            Choice::Bid(bid) => wire::estimate::Choice::Bid(bid.into()),
            Choice::Card(card) => wire::estimate::Choice::Card(card.to_wire()),
        }),
        points: points.map(|points| points as f32),
        win: win.map(|win| win as f32),
    };
    match estimates.iter().position(|e| e.choice == estimate.choice) {
        Some(index) => estimates[index] = estimate,
        None if estimates.len() < MAX_ESTIMATES => estimates.push(estimate),
        None => {}
    }
}
