package spades

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"sdk.invalid/spades/internal/pb"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 5 * time.Second
)

// A client is the bot's end of the stream.
type client struct {
	address  string
	token    string
	newBot   func() Bot
	blindNil bool
	log      io.Writer

	welcome *pb.Welcome   // The latest, of any stream.
	pause   time.Duration // Before the next dial.
}

// play dials the referee and answers it, again and again if its welcome says to reconnect.
func (c *client) play() error {
	for {
		link, err := newLink(c.address)
		if err != nil {
			return err
		}
		err = c.playStream(link)
		link.channel.Close()
		if err != nil {
			code := status.Code(err)
			final := code == codes.Unauthenticated || code == codes.FailedPrecondition
			if final || !c.welcome.GetReconnect() {
				return errors.New(c.describe(err))
			}
			if c.pause == firstPause {
				fmt.Fprintf(c.log, "%s; dialling again\n", c.describe(err))
			}
		}
		if !c.welcome.GetReconnect() {
			return nil
		}
		time.Sleep(c.pause)
		c.pause = min(2*c.pause, longestPause)
	}
}

func (c *client) describe(err error) string {
	what := "Lost"
	if c.welcome == nil {
		what = "Could not join"
	}
	return oneLine(fmt.Sprintf("%s the referee at %s: %s", what, c.address, status.Convert(err).Message()))
}

// playStream returns nil if the referee ended the stream in good order.
func (c *client) playStream(link *link) error {
	stream, err := pb.NewRefereeServiceClient(link.channel).Play(context.Background())
	if err != nil {
		return err
	}
	// A send fails only when the stream is over, and then Recv tells why.
	_ = stream.Send(&pb.PlayRequest{Body: &pb.PlayRequest_Hello{Hello: &pb.Hello{
		ProtocolVersion: protocolVersion,
		Token:           c.token,
		MaxBatch:        maxBatch,
		MayBidBlindNil:  c.blindNil,
	}}})
	var current *session
	for {
		message, err := stream.Recv()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		if welcome := message.GetWelcome(); welcome != nil {
			c.welcome, c.pause = welcome, firstPause
			current = newSession(c.newBot, c.log, welcome)
		} else if batch := message.GetBatch(); batch != nil && current != nil {
			for reply := range current.replies(batch) {
				request := &pb.PlayRequest{Body: &pb.PlayRequest_Reply{Reply: reply}}
				goal := link.written.Load() + int64(proto.Size(request))
				if stream.Send(request) != nil {
					break
				}
				link.awaitWritten(goal)
			}
		}
	}
}
