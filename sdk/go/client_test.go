package spades

import (
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"sdk.invalid/spades/internal/pb"
)

// A scriptedReferee runs its script on each stream, after the hello.
type scriptedReferee struct {
	pb.UnimplementedRefereeServiceServer
	script func(stream pb.RefereeService_PlayServer) error
}

func (r scriptedReferee) Play(stream pb.RefereeService_PlayServer) error {
	if _, err := stream.Recv(); err != nil {
		return err
	}
	return r.script(stream)
}

func playAgainst(t *testing.T, bot bidder, script func(pb.RefereeService_PlayServer) error) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	pb.RegisterRefereeServiceServer(server, scriptedReferee{script: script})
	go server.Serve(listener)
	defer server.Stop()
	player := client{address: listener.Addr().String(), newBot: bot.make, log: io.Discard}
	return player.play()
}

func greet(stream pb.RefereeService_PlayServer, welcome *pb.Welcome) {
	stream.Send(&pb.PlayResponse{Body: &pb.PlayResponse_Welcome{Welcome: welcome}})
}

func ask(stream pb.RefereeService_PlayServer, tables ...uint64) *pb.Reply {
	stream.Send(&pb.PlayResponse{Body: &pb.PlayResponse_Batch{Batch: bidsAt(tables...)}})
	request, _ := stream.Recv()
	return request.GetReply()
}

func TestALaterWelcomeCountsAndUnknownMessagesDoNot(t *testing.T) {
	bot := func(view *View) int {
		bid, _ := strconv.Atoi(view.Options["bid"])
		return bid
	}
	var bids []int32
	err := playAgainst(t, bot, func(stream pb.RefereeService_PlayServer) error {
		for _, bid := range []string{"3", "5"} {
			greet(stream, &pb.Welcome{Options: map[string]string{"bid": bid}})
			stream.Send(&pb.PlayResponse{})
			bids = append(bids, ask(stream, 1).Answers[0].GetBid())
		}
		return nil
	})
	if err != nil || !slices.Equal(bids, []int32{3, 5}) {
		t.Errorf("bids %v, error %v", bids, err)
	}
}

func TestAReplyArrivesWhileTheNextDecisionIsOpen(t *testing.T) {
	arrived := make(chan struct{})
	bot := func(view *View) int {
		if view.Table == 1 {
			time.Sleep(2 * replyAfter)
			return 1
		}
		select {
		case <-arrived:
		case <-time.After(30 * time.Second):
			t.Error("the first reply was held back")
		}
		return 1
	}
	err := playAgainst(t, bot, func(stream pb.RefereeService_PlayServer) error {
		greet(stream, &pb.Welcome{})
		ask(stream, 1, 2)
		close(arrived)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestItRedialsUntilItIsRefused(t *testing.T) {
	endings := []error{nil, status.Error(codes.Unavailable, ""), status.Error(codes.Unauthenticated, "bad\ntoken")}
	var dials atomic.Int32
	err := playAgainst(t, nil, func(stream pb.RefereeService_PlayServer) error {
		greet(stream, &pb.Welcome{Reconnect: true})
		return endings[dials.Add(1)-1]
	})
	if dials.Load() != 3 || err == nil || !strings.HasSuffix(err.Error(), ": bad token") {
		t.Errorf("%d dials, error %v", dials.Load(), err)
	}
}
