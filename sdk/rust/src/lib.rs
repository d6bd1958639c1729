//! Write a Spades bot: implement [`Bot`], and call [`run`] from `main`.
//!
//! Seats are 0 to 3 for North, East, South and West. A seat's team is `seat % 2`.

#![forbid(unsafe_code)]

mod bot;
mod cards;
mod client;
mod endpoint;
mod estimates;
mod failure;
mod launch;
mod rules;
mod session;
mod view;

#[allow(dead_code, clippy::all)]
mod wire {
    include!("generated/spades_sdk.v1.rs");
}

pub use bot::{BlindNil, Bot};
pub use cards::{Card, ParseCardError, Suit, trick_winner};
pub use estimates::Choice;
pub use launch::run;
pub use rules::{Bidding, FailedNilTricks, Rules};
pub use view::View;
