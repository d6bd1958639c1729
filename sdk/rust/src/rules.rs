//! The parts of the game that a rules file can change.

use crate::wire;

/// What the tricks of a failed nil count for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailedNilTricks {
    /// Each is a point and a bag, and none helps the partner's bid.
    Bags,
    /// They are pooled with the partner's tricks.
    Partner,
    /// They count for nothing.
    Ignored,
}

/// Which bids there are. A view's `legal_bids` allows for this and every other rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bidding {
    /// Any bid.
    Free,
    /// The number of spades held.
    Mirror,
    /// The number of spades held, or nil.
    Whiz,
    /// Exactly one partner bids nil, and the other at least 4.
    Suicide,
}

/// The keys of a rules file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// A game ends when a team has this many points and the scores differ.
    pub target: i32,
    /// A game also ends when a team is at or below this and the scores differ.
    pub floor: Option<i32>,
    /// A game ends after this many hands at the latest.
    pub max_hands: u32,
    pub blind_nil: bool,
    /// Only a team that is at least this far behind may bid blind nil.
    pub blind_nil_min_deficit: Option<u32>,
    /// Whether two partners' bids may add up to 13 at most.
    pub cap_team_bid: bool,
    /// Whether a spade led from a hand of nothing but spades breaks spades.
    pub forced_lead_breaks_spades: bool,
    pub failed_nil_tricks: FailedNilTricks,
    /// Each time a team has this many bags, it loses them and `bag_penalty` points.
    pub bag_limit: u32,
    pub bag_penalty: u32,
    /// The second partner to bid must bring the team's bid up to this. Nil counts as 0.
    pub min_team_bid: u32,
    /// Whether a contract of ten or more that is made scores 200, plus its bags.
    pub ten_for_200: bool,
    pub bidding: Bidding,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules {
            target: 500,
            floor: None,
            max_hands: 50,
            blind_nil: true,
            blind_nil_min_deficit: None,
            cap_team_bid: false,
            forced_lead_breaks_spades: false,
            failed_nil_tricks: FailedNilTricks::Bags,
            bag_limit: 10,
            bag_penalty: 100,
            min_team_bid: 0,
            ten_for_200: false,
            bidding: Bidding::Free,
        }
    }
}

impl Rules {
    pub(crate) fn from_wire(rules: wire::Rules) -> Rules {
        Rules {
            target: rules.target,
            floor: rules.floor,
            max_hands: rules.max_hands,
            blind_nil: rules.blind_nil,
            blind_nil_min_deficit: rules.blind_nil_min_deficit,
            cap_team_bid: rules.cap_team_bid,
            forced_lead_breaks_spades: rules.forced_lead_breaks_spades,
            failed_nil_tricks: match rules.failed_nil_tricks() {
                wire::FailedNilTricks::Partner => FailedNilTricks::Partner,
                wire::FailedNilTricks::Ignored => FailedNilTricks::Ignored,
                _ => FailedNilTricks::Bags,
            },
            bag_limit: rules.bag_limit,
            bag_penalty: rules.bag_penalty,
            min_team_bid: rules.min_team_bid,
            ten_for_200: rules.ten_for_200,
            bidding: match rules.bidding() {
                wire::Bidding::Mirror => Bidding::Mirror,
                wire::Bidding::Whiz => Bidding::Whiz,
                wire::Bidding::Suicide => Bidding::Suicide,
                _ => Bidding::Free,
            },
        }
    }
}
