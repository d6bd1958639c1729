package spades

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"math"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
)

const (
	// Keeps a remote bot's idle stream open through NAT, and notices when it is dead.
	keepaliveTime = 60 * time.Second
	// A stream that has ended or is not being read writes nothing, however long one waits.
	longestWriteWait = 100 * time.Millisecond
)

// A link is a channel to the referee that knows how many bytes it has put on the socket.
type link struct {
	channel *grpc.ClientConn
	written atomic.Int64
	wrote   chan struct{}
}

// newLink takes host:port, unix:PATH or tls://host:port. The first call on the channel dials.
func newLink(address string) (*link, error) {
	network, place, authority := "tcp", address, address
	security, idle := insecure.NewCredentials(), keepaliveTime
	if path, ok := strings.CutPrefix(address, "unix:"); ok {
		network, place, authority = "unix", path, "localhost"
		// A sandbox stops its bot between turns, so a ping would seem to go unanswered.
		idle = math.MaxInt64
	} else if host, ok := strings.CutPrefix(address, "tls://"); ok {
		roots, err := trustedRoots()
		if err != nil {
			return nil, err
		}
		place, authority = host, host
		security = credentials.NewTLS(&tls.Config{RootCAs: roots})
	}
	l := &link{wrote: make(chan struct{}, 1)}
	// With a dialer of its own, gRPC neither parses the address nor heeds proxy variables.
	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		socket, err := new(net.Dialer).DialContext(ctx, network, place)
		if err != nil {
			return nil, err
		}
		return countingSocket{socket, l}, nil
	}
	var err error
	l.channel, err = grpc.NewClient("passthrough:///referee",
		grpc.WithContextDialer(dial),
		grpc.WithAuthority(authority),
		grpc.WithTransportCredentials(security),
		grpc.WithDisableRetry(),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: idle}),
		// Fixed windows spare the pings with which gRPC sizes them, which would count as written.
		grpc.WithStaticStreamWindowSize(1<<20),
		grpc.WithStaticConnWindowSize(1<<20),
	)
	return l, err
}

// trustedRoots returns nil for the system's.
func trustedRoots() (*x509.CertPool, error) {
	file := os.Getenv("SPADES_CA_FILE")
	if file == "" {
		return nil, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("SPADES_CA_FILE cannot be read: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(text), "\ufeff"))) {
		return nil, fmt.Errorf("SPADES_CA_FILE %s holds no certificate in PEM form", file)
	}
	return roots, nil
}

// awaitWritten waits until the count of written bytes reaches goal. Send only queues a message
// for gRPC's writing goroutine, which a bot that keeps every core busy would hold up.
func (l *link) awaitWritten(goal int64) {
	timeout := time.After(longestWriteWait)
	for l.written.Load() < goal {
		select {
		case <-l.wrote:
		case <-timeout:
			return
		}
	}
}

type countingSocket struct {
	net.Conn
	link *link
}

func (s countingSocket) Write(data []byte) (int, error) {
	count, err := s.Conn.Write(data)
	s.link.written.Add(int64(count))
	select {
	case s.link.wrote <- struct{}{}:
	default:
	}
	return count, err
}
