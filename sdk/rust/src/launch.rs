//! A bot's entry point.

use std::{env, process};

use crate::client::{self, Event};
use crate::session::Session;
use crate::{Bot, wire};

const PROTOCOL_VERSION: u32 = 1;
const MAX_BATCH: u32 = 1024;

/// Play for the referee named in the environment, and exit when it is done.
///
/// `new_bot` is called for each seat of each game. All decisions are made on the calling thread.
pub fn run<B: Bot>(new_bot: impl FnMut() -> B) -> ! {
    let address = env::var("SPADES_ADDRESS").unwrap_or_default();
    if address.is_empty() {
        eprintln!(
            "This is a Spades bot. The referee starts it and sets SPADES_ADDRESS. \
             In the folder with bot.toml, try:\n\n    referee match . mason\n"
        );
        process::exit(2);
    }
    let hello = wire::Hello {
        protocol_version: PROTOCOL_VERSION,
        token: env::var("SPADES_TOKEN").unwrap_or_default(),
        max_batch: MAX_BATCH,
        may_bid_blind_nil: B::BLIND_NIL.is_some(),
        wants_results: false,
    };
    let mut session = Session::new(new_bot);
    for event in client::start(address, hello) {
        match event {
            Event::Welcome(welcome) => session.welcome(welcome),
            Event::Batch(batch, outbox) => {
                let open = batch.decisions.len();
                outbox.send_all(session.handle(batch), open);
            }
            Event::Exit(status) => {
                session.close_all_tables();
                process::exit(status);
            }
        }
    }
    // The network thread panicked, and has said why.
    process::exit(1)
}
