package spades

import (
	"fmt"
	"io"
	"iter"
	"runtime/debug"
	"strings"
	"time"

	"sdk.invalid/spades/internal/pb"
)

// Replying this often leaves a slow decision last in its reply, where it pays for itself.
const replyAfter = 3 * time.Millisecond

// A session turns one stream's batches into calls on its bots, and their choices into replies.
type session struct {
	newBot  func() Bot
	log     io.Writer
	rules   Rules
	options map[string]string
	bots    map[uint64]Bot
}

func newSession(newBot func() Bot, log io.Writer, welcome *pb.Welcome) *session {
	return &session{
		newBot:  newBot,
		log:     log,
		rules:   rulesFromWire(welcome.Rules),
		options: welcome.Options,
		bots:    map[uint64]Bot{},
	}
}

// replies works through a batch, yielding each reply as it falls due.
func (s *session) replies(batch *pb.Batch) iter.Seq[*pb.Reply] {
	return func(yield func(*pb.Reply) bool) {
		for _, table := range batch.ClosedTables {
			delete(s.bots, table)
		}
		reply, since := &pb.Reply{}, time.Now()
		for index, decision := range batch.Decisions {
			reply.Answers = append(reply.Answers, s.answer(decision))
			if index == len(batch.Decisions)-1 || time.Since(since) >= replyAfter {
				if !yield(reply) {
					return
				}
				reply, since = &pb.Reply{}, time.Now()
			}
		}
	}
}

func (s *session) answer(decision *pb.Decision) (answer *pb.Answer) {
	answer = &pb.Answer{Id: decision.Id}
	defer func() {
		if cause := recover(); cause != nil {
			answer.Choice = &pb.Answer_Error{Error: report(s.log, cause)}
		}
	}()
	bot, known := s.bots[decision.Table]
	if !known {
		bot = s.newBot()
		s.bots[decision.Table] = bot
	}
	view := viewFromWire(decision, s.rules, s.options)
	switch decision.Kind {
	case pb.DecisionKind_DECISION_KIND_PLAY:
		answer.Choice = &pb.Answer_Card{Card: pb.Card(bot.Play(view))}
	case pb.DecisionKind_DECISION_KIND_BID:
		answer.Choice = &pb.Answer_Bid{Bid: bidToWire(bot.Bid(view))}
	case pb.DecisionKind_DECISION_KIND_BLIND_NIL:
		bidder, able := bot.(BlindNilBidder)
		answer.Choice = &pb.Answer_BlindNil{BlindNil: able && bidder.BlindNil(view)}
	default:
		panic(fmt.Sprintf("this SDK knows no decision of kind %v; update it", decision.Kind))
	}
	answer.Note = sendable(view.Note, maxNoteChars)
	for _, estimate := range view.estimates {
		answer.Estimates = append(answer.Estimates, estimate.wire)
	}
	return answer
}

// report logs a panic. Call it from the deferred function, while the stack still shows the cause.
func report(log io.Writer, cause any) *pb.Error {
	message := fmt.Sprint("panic: ", cause)
	stack := string(debug.Stack())
	// The frames above the panic are this report's own.
	if _, below, found := strings.Cut(stack, "\npanic("); found {
		stack = "panic(" + below
	}
	fmt.Fprintf(log, "%s\n%s", message, stack)
	message = sendable(message, maxErrorChars)
	return &pb.Error{Message: oneLine(message), Trace: sendable(message+"\n"+stack, maxTraceChars)}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
