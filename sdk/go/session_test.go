package spades

import (
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sdk.invalid/spades/internal/pb"
)

// A bidder is a bot made of its Bid method.
type bidder func(view *View) int

func (b bidder) Bid(view *View) int   { return b(view) }
func (b bidder) Play(view *View) Card { return view.LegalCards[0] }
func (b bidder) make() Bot            { return b }

type gambler struct{ bidder }

func (gambler) BlindNil(*View) bool { return true }

func bidsAt(tables ...uint64) *pb.Batch {
	batch := &pb.Batch{}
	for _, table := range tables {
		decision := &pb.Decision{Id: table, Table: table, Kind: pb.DecisionKind_DECISION_KIND_BID}
		batch.Decisions = append(batch.Decisions, decision)
	}
	return batch
}

func answers(s *session, batch *pb.Batch) (all []*pb.Answer) {
	for reply := range s.replies(batch) {
		all = append(all, reply.Answers...)
	}
	return all
}

func TestASlowDecisionEndsItsReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sleeper := bidder(func(view *View) int {
			time.Sleep(time.Duration(view.Table) * time.Millisecond)
			return 1
		})
		var sizes []int
		s := newSession(sleeper.make, io.Discard, &pb.Welcome{})
		for reply := range s.replies(bidsAt(0, 1, 900, 1, 2, 0)) {
			sizes = append(sizes, len(reply.Answers))
		}
		if !slices.Equal(sizes, []int{3, 2, 1}) {
			t.Errorf("the replies hold %v answers", sizes)
		}
	})
}

func TestAPanicCostsOneAnswer(t *testing.T) {
	made := 0
	newBot := func() Bot {
		if made++; made == 1 {
			panic("no\nmodel")
		}
		return bidder(func(view *View) int { return 6 / int(view.Table) })
	}
	var log strings.Builder
	got := answers(newSession(newBot, &log, &pb.Welcome{}), bidsAt(1, 0, 2))
	for index, want := range []string{"panic: no model", "panic: runtime error: integer divide by zero"} {
		failure := got[index].GetError()
		if failure.GetMessage() != want || !strings.Contains(failure.GetTrace(), "session_test.go") {
			t.Errorf("answer %d is %v", index, got[index])
		}
	}
	if got[2].GetBid() != 3 || !strings.Contains(log.String(), "session_test.go") {
		t.Errorf("the last answer is %v, and the log %q", got[2], &log)
	}
}

func TestAnswersFitTheWire(t *testing.T) {
	text := "\xff" + strings.Repeat("🂡", 5000)
	wild := bidder(func(view *View) int {
		if view.Table == 1 {
			panic(text)
		}
		view.Note = text
		return math.MaxInt
	})
	got := answers(newSession(wild.make, io.Discard, &pb.Welcome{}), bidsAt(0, 1))
	if got[0].GetBid() != math.MaxInt32 || got[0].Note != "\ufffd"+strings.Repeat("🂡", 499) {
		t.Errorf("the first answer is %v", got[0])
	}
	failure := got[1].GetError()
	if len([]rune(failure.Message)) != 300 || !strings.Contains(failure.Trace, "session_test.go") {
		t.Errorf("the error is %v", failure)
	}
}

func TestATableKeepsItsBotUntilItCloses(t *testing.T) {
	s := newSession(func() Bot {
		calls := 0
		return bidder(func(*View) int { calls++; return calls })
	}, io.Discard, &pb.Welcome{})
	answers(s, bidsAt(1, 2))
	batch := bidsAt(1, 2)
	batch.ClosedTables = []uint64{2}
	if got := answers(s, batch); got[0].GetBid() != 2 || got[1].GetBid() != 1 {
		t.Errorf("the answers are %v", got)
	}
}

func TestOnlyABotWithTheMethodAsksForBlindNil(t *testing.T) {
	got := []bool{
		mayBidBlindNil(func() bidder { panic("not to be made") }, io.Discard),
		mayBidBlindNil(func() *gambler { return &gambler{} }, io.Discard),
		mayBidBlindNil(bidder(nil).make, io.Discard),
		mayBidBlindNil(func() Bot { return gambler{} }, io.Discard),
	}
	if !slices.Equal(got, []bool{false, true, false, true}) {
		t.Errorf("got %v", got)
	}
}

func TestAViewHoldsTheWholeDecision(t *testing.T) {
	rules := rulesFromWire(&pb.Rules{
		Target: 300, Floor: new(int32(-200)), MaxHands: 9, CapTeamBid: true, BagLimit: 5, BagPenalty: 50,
		FailedNilTricks: pb.FailedNilTricks_FAILED_NIL_TRICKS_PARTNER,
		MinTeamBid:      4, TenFor_200: true, Bidding: pb.Bidding_BIDDING_WHIZ,
	})
	got := viewFromWire(&pb.Decision{
		Table: 7, Seat: 3, Dealer: 1, Leader: 2, HandNumber: 4, SpadesBroken: true,
		Hand: []pb.Card{34, 62}, LegalCards: []pb.Card{34}, Plays: []pb.Card{2, 3, 4, 50, 35},
		Bids: []int32{0, 2, 3, 4}, BlindNils: []bool{true, false, false, false},
		Tricks: []uint32{0, 0, 1, 0}, Score: []int32{-50, 61}, Bags: []uint32{0, 1},
		TimeLeftMs: new(uint32(1500)), Seed: math.MaxUint32,
	}, rules, nil)
	want := &View{
		Table: 7, Seat: 3, Dealer: 1, Leader: 2, HandNumber: 4, SpadesBroken: true,
		Hand: MustParseCards("H2 SA"), LegalCards: MustParseCards("H2"), LegalBids: []int{},
		Plays: MustParseCards("C2 C3 C4 S2 H3"), Bids: [4]int{0, 2, 3, 4}, BlindNils: [4]bool{true},
		Tricks: [4]int{2: 1}, Score: [2]int{-50, 61}, Bags: [2]int{0, 1},
		TimeLeft: 1500 * time.Millisecond, Seed: math.MaxUint32,
		Rules: Rules{
			Target: 300, Floor: new(-200), MaxHands: 9, CapTeamBid: true, BagLimit: 5, BagPenalty: 50,
			FailedNilTricks: FailedNilPartner, MinTeamBid: 4, TenFor200: true, Bidding: BiddingWhiz,
		},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got.Partner() != 1 || got.Team() != 1 || !slices.Equal(got.Trick(), MustParseCards("H3")) {
		t.Errorf("partner %d, team %d, trick %v", got.Partner(), got.Team(), got.Trick())
	}
}

func TestAnUnknownKindIsRefused(t *testing.T) {
	batch := bidsAt(0)
	batch.Decisions[0].Kind = 9
	got := answers(newSession(bidder(nil).make, io.Discard, &pb.Welcome{}), batch)
	if !strings.Contains(got[0].GetError().GetMessage(), "no decision of kind 9") {
		t.Errorf("the answer is %v", got[0])
	}
}

func TestBiddingIsFreeUnlessTheRefereeSaysOtherwise(t *testing.T) {
	if got := rulesFromWire(&pb.Rules{}).Bidding; got != BiddingFree {
		t.Errorf("the bidding is %d", got)
	}
}

func TestTheNearestBidIsNilOnlyIfAskedForOrForced(t *testing.T) {
	nearest := func(wanted float64, legal ...int) int { return (&View{LegalBids: legal}).NearestBid(wanted) }
	got := []int{nearest(3, 0), nearest(0, 2, 3)}
	for _, wanted := range []float64{0, 0.1, 5, 5.1, 1e30} {
		got = append(got, nearest(wanted, 0, 4, 6))
	}
	if !slices.Equal(got, []int{0, 2, 0, 4, 4, 6, 6}) {
		t.Errorf("got %v", got)
	}
}

func TestEstimatesAreReplacedByChoiceAndFourteenAreKept(t *testing.T) {
	coach := bidder(func(view *View) int {
		for bid := range 20 {
			view.Report(bid, float64(bid), math.NaN())
		}
		view.Report(0, -7, 0.5)
		return 0
	})
	got := answers(newSession(coach.make, io.Discard, &pb.Welcome{}), bidsAt(0))[0].Estimates
	if len(got) != 14 || got[0].GetPoints() != -7 || got[0].GetWin() != 0.5 || got[13].GetBid() != 13 || got[13].Win != nil {
		t.Errorf("the estimates are %v", got)
	}
}
