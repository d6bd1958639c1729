package spades

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"sdk.invalid/spades/internal/pb"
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

	random    *rand.Rand
	estimates []estimate
}

type estimate struct {
	choice any
	wire   *pb.Estimate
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
			Bidding:         BiddingFree,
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

// NearestBid returns the legal bid nearest to this one, or the lower of two. That is nil only if
// nil is asked for, or forced. It panics unless a bid is asked.
func (v *View) NearestBid(wanted float64) int {
	if len(v.LegalBids) == 0 {
		panic("NearestBid is for a bid, and none is asked")
	}
	best := v.LegalBids[0]
	for _, bid := range v.LegalBids {
		if (best == 0 && wanted != 0) || 2*wanted > float64(best+bid) {
			best = bid
		}
	}
	return best
}

// Report says what you think a choice is worth: a [Card], an int bid, or a bool for blind nil.
// Points is your team's expected gain over the other in this hand, bags charged, and win its
// chance of winning the game, from 0 to 1. Pass [math.NaN] for one that you do not know.
// A later call for the same choice replaces it, and 14 choices are kept.
func (v *View) Report(choice any, points, win float64) {
	wire := &pb.Estimate{Points: known(points), Win: known(win)}
	switch choice := choice.(type) {
	case Card:
		wire.Choice = &pb.Estimate_Card{Card: pb.Card(choice)}
	case int:
		wire.Choice = &pb.Estimate_Bid{Bid: bidToWire(choice)}
	case bool:
		wire.Choice = &pb.Estimate_BlindNil{BlindNil: choice}
	default:
		panic(fmt.Sprintf("Report takes a Card, an int or a bool, not a %T", choice))
	}
	if at := slices.IndexFunc(v.estimates, func(e estimate) bool { return e.choice == choice }); at >= 0 {
		v.estimates[at].wire = wire
	} else if len(v.estimates) < maxEstimates {
		v.estimates = append(v.estimates, estimate{choice, wire})
	}
}

func known(value float64) *float32 {
	if math.IsNaN(value) {
		return nil
	}
	return new(float32(value))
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
	MinTeamBid             int             // The second partner brings the team's bid up to this.
	TenFor200              bool            // Whether a made contract of ten or more scores 200.
	Bidding                Bidding         // Which bids there are. LegalBids allows for it.
}

// Bidding says which bids there are.
type Bidding int

// The values are those on the wire.
const (
	BiddingFree    Bidding = 1 // Any bid.
	BiddingMirror  Bidding = 2 // The number of spades held.
	BiddingWhiz    Bidding = 3 // The number of spades held, or nil.
	BiddingSuicide Bidding = 4 // Exactly one partner bids nil, and the other at least 4.
)

// FailedNilTricks says what the tricks of a failed nil count for.
type FailedNilTricks int

// The values are those on the wire.
const (
	FailedNilBags    FailedNilTricks = 1 // Each is a point and a bag; none helps the partner's bid.
	FailedNilPartner FailedNilTricks = 2 // They are pooled with the partner's tricks.
	FailedNilIgnored FailedNilTricks = 3 // They count for nothing.
)
