//! Turns the referee's batches into calls on a bot, and its choices into replies.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::failure::{cut, guard};
use crate::wire::{self, DecisionKind, answer::Choice};
use crate::{Bot, Rules, View};

// Replying this often leaves a slow decision last in its reply, where it pays for itself.
const REPLY_AFTER: Duration = Duration::from_millis(3);
const MAX_NOTE_CHARS: usize = 500;

/// The bots, by table.
pub(crate) struct Session<B, F> {
    new_bot: F,
    bots: HashMap<u64, B>,
    rules: Rules,
    options: Arc<HashMap<String, String>>,
}

impl<B: Bot, F: FnMut() -> B> Session<B, F> {
    pub fn new(new_bot: F) -> Self {
        Session {
            new_bot,
            bots: HashMap::new(),
            rules: Rules::default(),
            options: Arc::default(),
        }
    }

    pub fn welcome(&mut self, welcome: wire::Welcome) {
        self.close_all_tables();
        self.rules = welcome.rules.map(Rules::from_wire).unwrap_or_default();
        self.options = Arc::new(welcome.options);
    }

    pub fn close_all_tables(&mut self) {
        self.bots.drain().for_each(|(_, bot)| discard(bot));
    }

    /// Work through a batch, yielding each reply as it falls due.
    pub fn handle(&mut self, batch: wire::Batch) -> impl Iterator<Item = wire::Reply> {
        for table in batch.closed_tables {
            discard(self.bots.remove(&table));
        }
        let mut decisions = batch.decisions.into_iter();
        std::iter::from_fn(move || {
            let due = Instant::now() + REPLY_AFTER;
            let mut answers = Vec::new();
            for decision in decisions.by_ref() {
                answers.push(self.answer(&decision));
                if Instant::now() > due {
                    break;
                }
            }
            (!answers.is_empty()).then_some(wire::Reply {
                answers,
                ..Default::default()
            })
        })
    }

    fn answer(&mut self, decision: &wire::Decision) -> wire::Answer {
        let view = View::from_wire(decision, self.rules, self.options.clone());
        let choice = guard(|| {
            let bot = self.bots.entry(decision.table);
            let bot = bot.or_insert_with(&mut self.new_bot);
            match decision.kind() {
                DecisionKind::Play => Choice::Card(bot.play(&view).to_wire()),
                DecisionKind::Bid => Choice::Bid(bot.bid(&view).into()),
                DecisionKind::BlindNil => {
                    Choice::BlindNil(B::BLIND_NIL.is_some_and(|decide| decide(bot, &view)))
                }
                DecisionKind::Unspecified => {
                    panic!("unknown kind of decision {}; update the SDK", decision.kind)
                }
            }
        });
        let remarks = std::mem::take(&mut *view.remarks());
        wire::Answer {
            id: decision.id,
            choice: Some(choice.unwrap_or_else(Choice::Error)),
            note: cut(remarks.note, MAX_NOTE_CHARS),
            estimates: remarks.estimates,
        }
    }
}

/// If dropping panics, no decision is open to be blamed, so the log is the only witness.
fn discard<T>(bot: T) {
    let _ = guard(|| drop(bot));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Card;

    /// Bids how often it has been asked. Its `play` panics.
    #[derive(Default)]
    struct Counter(u8);

    impl Bot for Counter {
        const BLIND_NIL: Option<crate::BlindNil<Self>> = Some(|bot, _| bot.0 == 2);

        fn bid(&mut self, view: &View) -> u8 {
            view.note(view.options.get("note").cloned().unwrap_or_default());
            if view.options.contains_key("slow") {
                std::thread::sleep(2 * REPLY_AFTER);
            }
            (0..20).for_each(|bid| view.report(bid, f64::from(bid), None));
            view.report(0, -7.0, 0.5);
            self.0 += 1;
            self.0
        }

        fn play(&mut self, _: &View) -> Card {
            panic!("{}", "é".repeat(5000))
        }
    }

    fn welcome(key: &str, value: &str) -> wire::Welcome {
        wire::Welcome {
            options: HashMap::from([(key.into(), value.into())]),
            ..Default::default()
        }
    }

    fn batch(asked: &[(u64, DecisionKind)]) -> wire::Batch {
        let decisions = asked.iter().map(|&(table, kind)| wire::Decision {
            table,
            kind: kind.into(),
            ..Default::default()
        });
        wire::Batch {
            decisions: decisions.collect(),
            ..Default::default()
        }
    }

    fn choices(replies: impl Iterator<Item = wire::Reply>) -> Vec<Choice> {
        let answers = replies.flat_map(|reply| reply.answers);
        answers.map(|answer| answer.choice.unwrap()).collect()
    }

    #[test]
    fn a_bot_lives_until_its_table_closes() {
        let mut session = Session::new(Counter::default);
        let mut bids = batch(&[(1, DecisionKind::Bid), (2, DecisionKind::Bid)]);
        assert_eq!(
            choices(session.handle(bids.clone())),
            [1, 1].map(Choice::Bid)
        );
        bids.closed_tables = vec![2];
        assert_eq!(choices(session.handle(bids)), [2, 1].map(Choice::Bid));
        assert_eq!(session.handle(batch(&[])).count(), 0);
        let offers = session.handle(batch(&[1, 2].map(|table| (table, DecisionKind::BlindNil))));
        assert_eq!(choices(offers), [true, false].map(Choice::BlindNil));
    }

    #[test]
    fn a_slow_answer_is_handed_over_before_the_next_decision_starts() {
        let mut session = Session::new(Counter::default);
        session.welcome(welcome("slow", ""));
        let bids = batch(&[(1, DecisionKind::Bid), (2, DecisionKind::Bid)]);
        assert_eq!(session.handle(bids).next().unwrap().answers.len(), 1);
        assert_eq!(session.bots.len(), 1);
    }

    #[test]
    fn a_panic_costs_one_decision() {
        let mut session = Session::new(Counter::default);
        let asked = batch(&[(1, DecisionKind::Play), (2, DecisionKind::Bid)]);
        let [Choice::Error(error), Choice::Bid(1)] = &choices(session.handle(asked))[..] else {
            panic!("expected an error and a bid");
        };
        assert_eq!(error.message, format!("panic: {}", "é".repeat(293)));
        assert!(error.trace.contains("session.rs:"), "{}", error.trace);
        assert!(error.trace.chars().count() <= 4000);
    }

    #[test]
    fn a_panic_in_making_the_bot_is_an_error_too() {
        let mut session = Session::new(|| -> Counter { panic!("no weights") });
        let made = choices(session.handle(batch(&[(1, DecisionKind::Bid)])));
        assert!(matches!(&made[..], [Choice::Error(e)] if e.message == "panic: no weights"));
    }

    #[test]
    fn estimates_are_replaced_by_choice_and_fourteen_are_kept() {
        let mut session = Session::new(Counter::default);
        let reply = session.handle(batch(&[(1, DecisionKind::Bid)])).next();
        let kept = &reply.unwrap().answers[0].estimates;
        assert_eq!((kept.len(), kept[13].win), (14, None));
        assert_eq!((kept[0].points, kept[0].win), (Some(-7.0), Some(0.5)));
        assert_eq!(kept[13].choice, Some(wire::estimate::Choice::Bid(13)));
    }

    #[test]
    fn house_rules_arrive_and_bidding_is_free_by_default() {
        let mut sent = wire::Rules::default();
        assert_eq!(Rules::from_wire(sent).bidding, crate::Bidding::Free);
        (sent.min_team_bid, sent.ten_for_200) = (4, true);
        sent.set_bidding(wire::Bidding::Whiz);
        let rules = Rules::from_wire(sent);
        assert_eq!((rules.min_team_bid, rules.ten_for_200), (4, true));
        assert_eq!(rules.bidding, crate::Bidding::Whiz);
    }

    #[test]
    fn an_unknown_kind_is_refused() {
        let mut asked = batch(&[(1, DecisionKind::Bid)]);
        asked.decisions[0].kind = 9;
        let made = choices(Session::new(Counter::default).handle(asked));
        assert!(matches!(&made[..], [Choice::Error(e)] if e.message.contains("unknown kind")));
    }

    #[test]
    fn notes_are_cut_and_a_later_welcome_replaces_the_options() {
        let mut session = Session::new(Counter::default);
        for (note, kept) in [("♠".repeat(501), "♠".repeat(500)), ("a".into(), "a".into())] {
            session.welcome(welcome("note", &note));
            let reply = session.handle(batch(&[(1, DecisionKind::Bid)])).next();
            assert_eq!(reply.unwrap().answers[0].note, kept);
        }
    }
}
