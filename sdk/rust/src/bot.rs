//! What an author implements.

use crate::{Card, View};

/// Decides whether to bid blind nil, before the seat has seen its cards.
pub type BlindNil<B> = fn(&mut B, &View) -> bool;

/// A strategy. Each seat of each game gets its own instance. It may be made anew before any
/// decision, so its fields are a cache and the view is the truth. A panic forfeits one game.
pub trait Bot: Sized {
    /// Blind nil is offered only to a bot that sets this, as in `Some(Self::blind_nil)`.
    const BLIND_NIL: Option<BlindNil<Self>> = None;

    /// One of `view.legal_bids`; 0 is nil.
    fn bid(&mut self, view: &View) -> u8;

    /// One of `view.legal_cards`.
    fn play(&mut self, view: &View) -> Card;
}
