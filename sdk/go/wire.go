package spades

import (
	"math"
	"time"

	"sdk.invalid/spades/internal/pb"
)

const (
	protocolVersion = 1
	maxBatch        = 1024
	maxNoteChars    = 500
	maxEstimates    = 14
	maxErrorChars   = 300
	maxTraceChars   = 4000
)

func rulesFromWire(rules *pb.Rules) Rules {
	if rules == nil {
		return Rules{Bidding: BiddingFree}
	}
	return Rules{
		Target:                 int(rules.Target),
		Floor:                  optionalInt(rules.Floor),
		MaxHands:               int(rules.MaxHands),
		BlindNil:               rules.BlindNil,
		BlindNilMinDeficit:     optionalInt(rules.BlindNilMinDeficit),
		CapTeamBid:             rules.CapTeamBid,
		ForcedLeadBreaksSpades: rules.ForcedLeadBreaksSpades,
		FailedNilTricks:        FailedNilTricks(rules.FailedNilTricks),
		BagLimit:               int(rules.BagLimit),
		BagPenalty:             int(rules.BagPenalty),
		MinTeamBid:             int(rules.MinTeamBid),
		TenFor200:              rules.TenFor_200,
		Bidding:                max(Bidding(rules.Bidding), BiddingFree),
	}
}

func viewFromWire(decision *pb.Decision, rules Rules, options map[string]string) *View {
	view := &View{
		Table:        decision.Table,
		Seat:         int(decision.Seat),
		Dealer:       int(decision.Dealer),
		Leader:       int(decision.Leader),
		HandNumber:   int(decision.HandNumber),
		Hand:         converted[Card](decision.Hand),
		LegalBids:    converted[int](decision.LegalBids),
		LegalCards:   converted[Card](decision.LegalCards),
		Plays:        converted[Card](decision.Plays),
		SpadesBroken: decision.SpadesBroken,
		Rules:        rules,
		Options:      options,
		TimeLeft:     NoClock,
		Seed:         decision.Seed,
	}
	copy(view.BlindNils[:], decision.BlindNils)
	fill(view.Bids[:], decision.Bids)
	fill(view.Tricks[:], decision.Tricks)
	fill(view.Score[:], decision.Score)
	fill(view.Bags[:], decision.Bags)
	if decision.TimeLeftMs != nil {
		view.TimeLeft = time.Duration(*decision.TimeLeftMs) * time.Millisecond
	}
	return view
}

// bidToWire keeps a wild bid from wrapping around into a legal one.
func bidToWire(bid int) int32 { return int32(min(max(bid, math.MinInt32), math.MaxInt32)) }

type wireNumber interface{ ~int32 | ~uint32 }

func optionalInt[From wireNumber](number *From) *int {
	if number == nil {
		return nil
	}
	return new(int(*number))
}

func converted[To int | Card, From wireNumber](numbers []From) []To {
	result := make([]To, len(numbers))
	fill(result, numbers)
	return result
}

func fill[To int | Card, From wireNumber](target []To, numbers []From) {
	for index := range min(len(target), len(numbers)) {
		target[index] = To(numbers[index])
	}
}

// sendable cuts text to limit characters of valid UTF-8, as protobuf refuses anything else.
func sendable(text string, limit int) string {
	characters := []rune(text[:min(len(text), 4*limit)])
	return string(characters[:min(len(characters), limit)])
}
