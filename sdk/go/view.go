package spades

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// NoBid stands in [View.Bids] for a seat that has yet to bid.
	NoBid = -1
	// NoClock is [View.TimeLeft] when the clock is off: a year, so that sums do not overflow.
	NoClock = 365 * 24 * time.Hour
)

// A View is what one seat knows at one decision. Its slices are yours to keep and change.
//
// Seats are 0 to 3 for N, E, S, W. Teams are 0 for N/S and 1 for E/W.
type View struct {
	Table      uint64 // An opaque name for this seat in this game.
	Seat       int    // The seat that decides.
	Dealer     int    // The next seat clockwise bids first and leads first.
	Leader     int    // The seat that led the current trick, or is about to.
	HandNumber int    // How many hands of this game came before this one.

	Hand       []Card // Your cards, by suit and then rank. Empty while blind nil is on offer.
	LegalBids  []int  // In ascending order; 0 is nil. Empty unless a bid is asked.
	LegalCards []Card // In ascending order. Empty unless a card is asked.
	Plays      []Card // All of this hand's cards so far, in order.

	Bids         [4]int  // By seat: NoBid until made, 0 for either nil.
	BlindNils    [4]bool // By seat: whether the bid was blind nil.
	Tricks       [4]int  // By seat: the tricks won in this hand.
	Score        [2]int  // By team: the score before this hand.
	Bags         [2]int  // By team: the bags before this hand.
	SpadesBroken bool    // Whether spades have been broken in this hand.

	Rules    Rules             // The same for every game.
	Options  map[string]string // From bot.toml and --option. All views share it: only read it.
	TimeLeft time.Duration     // The move time plus the seat's bank, or NoClock.
	Seed     uint32            // Random bits that are the same whenever this decision is asked.

	// Note is yours to set: a remark on this decision, for the replay. 500 characters are kept.
	Note string

	random *rand.Rand
}

// NewView returns a view for a unit test to fill in: North, first to act in a game with the
// default rules and no clock, and without cards.
func NewView() *View {
	return &View{
		Dealer:   3,
		Bids:     [4]int{NoBid, NoBid, NoBid, NoBid},
		Options:  map[string]string{},
		TimeLeft: NoClock,
		Rules: Rules{
			Target:          500,
			MaxHands:        50,
			BlindNil:        true,
			FailedNilTricks: FailedNilBags,
			BagLimit:        10,
			BagPenalty:      100,
		},
	}
}

// Partner returns the seat opposite.
func (v *View) Partner() int { return v.Seat ^ 2 }

// Team returns your index into Score and Bags.
func (v *View) Team() int { return v.Seat & 1 }

// Trick returns a copy of the current trick's cards, in order.
func (v *View) Trick() []Card { return slices.Clone(v.Plays[len(v.Plays)&^3:]) }

// Rand returns a generator started from Seed. Use no other, and your games can be replayed.
func (v *View) Rand() *rand.Rand {
	if v.random == nil {
		v.random = rand.New(rand.NewPCG(uint64(v.Seed), 0))
	}
	return v.random
}

// Rules holds the keys of a rules file.
type Rules struct {
	Target                 int             // A game ends when a team has this many points.
	Floor                  *int            // If set, it also ends when a team is at or below this.
	MaxHands               int             // It ends after this many hands at the latest.
	BlindNil               bool            // Whether blind nil may be bid.
	BlindNilMinDeficit     *int            // If set, only by a team at least this far behind.
	CapTeamBid             bool            // Whether partners' bids may add up to 13 at most.
	ForcedLeadBreaksSpades bool            // Whether a lead from nothing but spades breaks them.
	FailedNilTricks        FailedNilTricks // What the tricks of a failed nil count for.
	BagLimit               int             // A team with this many bags loses them,
	BagPenalty             int             // and this many points.
}

// FailedNilTricks says what the tricks of a failed nil count for.
type FailedNilTricks int

// The values are those on the wire.
const (
	FailedNilBags    FailedNilTricks = 1 // Each is a point and a bag; none helps the partner's bid.
	FailedNilPartner FailedNilTricks = 2 // They are pooled with the partner's tricks.
	FailedNilIgnored FailedNilTricks = 3 // They count for nothing.
)
