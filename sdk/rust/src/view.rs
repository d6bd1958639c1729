//! What a seat knows when it decides.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{array, time::Duration};

use crate::{Card, Choice, Rules, estimates, wire};

/// All that a seat may know. In a unit test, take `View::default()` and set the fields that matter.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// 0 to 3 for North, East, South and West.
    pub seat: usize,
    /// The next seat clockwise bids first and leads first.
    pub dealer: usize,
    /// The seat that led the current trick, or is about to.
    pub leader: usize,
    /// How many hands of this game came before this one.
    pub hand_number: u32,
    /// Your cards, by suit and then rank. Empty while blind nil is on offer.
    pub hand: Vec<Card>,
    /// In ascending order; 0 is nil. Empty unless a bid is asked.
    pub legal_bids: Vec<u8>,
    /// In ascending order. Empty unless a card is asked.
    pub legal_cards: Vec<Card>,
    /// By seat: `None` until made, 0 for either nil.
    pub bids: [Option<u8>; 4],
    /// By seat: whether the bid was blind nil.
    pub blind_nils: [bool; 4],
    /// All of this hand's cards so far, in order.
    pub plays: Vec<Card>,
    /// By seat: the tricks won in this hand.
    pub tricks: [u8; 4],
    pub spades_broken: bool,
    /// By team: the score before this hand.
    pub score: [i32; 2],
    /// By team: the bags before this hand.
    pub bags: [u32; 2],
    /// The move time and bank for this decision; `None` when the clock is off.
    pub time_left: Option<Duration>,
    /// Random bits for this decision. Use no other randomness, and your games can be replayed.
    pub seed: u32,
    pub rules: Rules,
    /// The settings from bot.toml and `--option`.
    pub options: Arc<HashMap<String, String>>,
    // Shared with clones, and behind a lock so that a search can lend the view to its threads.
    remarks: Arc<Mutex<Remarks>>,
}

#[derive(Debug, Default)]
pub(crate) struct Remarks {
    pub note: String,
    pub estimates: Vec<wire::Estimate>,
}

impl View {
    pub fn partner(&self) -> usize {
        self.seat ^ 2
    }

    /// Your index into `score` and `bags`.
    pub fn team(&self) -> usize {
        self.seat % 2
    }

    /// The cards of the current trick, in order.
    pub fn trick(&self) -> &[Card] {
        &self.plays[self.plays.len() / 4 * 4..]
    }

    /// The legal bid nearest to this one, or the lower of two. Nil only if asked for, or forced.
    ///
    /// Panics unless a bid is asked.
    pub fn nearest_bid(&self, wanted: impl Into<f64>) -> u8 {
        let wanted = wanted.into();
        let nearest = self.legal_bids.iter().copied().reduce(|best, bid| {
            let is_better = (best == 0 && wanted != 0.0) || 2.0 * wanted > f64::from(best + bid);
            if is_better { bid } else { best }
        });
        nearest.expect("nearest_bid is for a bid, and none is asked")
    }

    /// Attach a remark to this decision, for the replay. A later call replaces it.
    pub fn note(&self, text: impl Into<String>) {
        self.remarks().note = text.into();
    }

    /// Say what you think a choice is worth: a card, a bid, or a yes or no to blind nil.
    ///
    /// `points` is your team's expected gain over the other in this hand, bags charged, and `win`
    /// its chance of winning the game, from 0 to 1. Either may be `None`. A later call for the
    /// same choice replaces it, and 14 choices are kept.
    pub fn report(
        &self,
        choice: impl Into<Choice>,
        points: impl Into<Option<f64>>,
        win: impl Into<Option<f64>>,
    ) {
        let (choice, points, win) = (choice.into(), points.into(), win.into());
        estimates::add(&mut self.remarks().estimates, choice, points, win);
    }

    pub(crate) fn remarks(&self) -> MutexGuard<'_, Remarks> {
        self.remarks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn from_wire(
        decision: &wire::Decision,
        rules: Rules,
        options: Arc<HashMap<String, String>>,
    ) -> View {
        View {
            seat: decision.seat as usize,
            dealer: decision.dealer as usize,
            leader: decision.leader as usize,
            hand_number: decision.hand_number,
            hand: cards(&decision.hand),
            legal_bids: decision.legal_bids.iter().map(|&bid| bid as u8).collect(),
            legal_cards: cards(&decision.legal_cards),
            bids: array::from_fn(|seat| u8::try_from(*decision.bids.get(seat)?).ok()),
            blind_nils: fixed(&decision.blind_nils),
            plays: cards(&decision.plays),
            tricks: fixed(&decision.tricks).map(|count| count as u8),
            spades_broken: decision.spades_broken,
            score: fixed(&decision.score),
            bags: fixed(&decision.bags),
            time_left: decision
                .time_left_ms
                .map(|ms| Duration::from_millis(ms.into())),
            seed: decision.seed,
            rules,
            options,
            remarks: Arc::default(),
        }
    }
}

fn cards(numbers: &[i32]) -> Vec<Card> {
    let mut cards = Vec::with_capacity(numbers.len());
    cards.extend(numbers.iter().copied().filter_map(Card::from_wire));
    cards
}

fn fixed<T: Copy + Default, const N: usize>(values: &[T]) -> [T; N] {
    array::from_fn(|index| values.get(index).copied().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_bid_is_nil_only_if_asked_for_or_forced() {
        let with = |legal: &[u8]| View {
            legal_bids: legal.to_vec(),
            ..View::default()
        };
        let found = [0.0, 0.1, 5.0, 5.1, 1e30].map(|bid| with(&[0, 4, 6]).nearest_bid(bid));
        assert_eq!(found, [0, 4, 4, 6, 6]);
        assert_eq!(with(&[0]).nearest_bid(3), 0);
        assert_eq!(with(&[2, 3]).nearest_bid(0), 2);
    }
}
