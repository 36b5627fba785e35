package app

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"ackgate/internal/access"
	"ackgate/internal/api"
	"ackgate/internal/config"
)

const (
	maxHeaderBytes = 64 << 10
	// What HTTP/2 callers may send ahead of the reading. The connection has room
	// for all its streams, or those that wait for memory would stop the others.
	mostStreams, streamWindow = 250, 128 << 10
	connectionWindow          = mostStreams * streamWindow
)

// A server is one listening port.
type server struct {
	listener    *net.TCPListener
	http        *http.Server
	serving     sync.WaitGroup
	failed      chan error
	connections atomic.Int64
}

func listen(flag, address string) (*server, error) {
	// Go listens with Multipath TCP by default, and such a socket takes no filter.
	var plainTCP net.ListenConfig
	plainTCP.SetMultipathTCP(false)
	listener, err := plainTCP.Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	return &server{listener: listener.(*net.TCPListener), http: &http.Server{}, failed: make(chan error, 1)}, nil
}

// serve speaks plain HTTP if https is nil.
func (s *server) serve(handler http.Handler, https *tls.Config, c *config.Config, log *zap.Logger) {
	s.http = &http.Server{
		Handler:           handler,
		ConnState:         s.countConnection,
		ErrorLog:          zap.NewStdLog(log),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: c.HeaderTimeout,
		IdleTimeout:       c.IdleTimeout,
		// Backstops: the API moves both deadlines as it reads and answers.
		ReadTimeout:  c.HeaderTimeout + c.BodyTimeout,
		WriteTimeout: api.AnswerTimeout,
	}
	run := s.http.Serve
	if https != nil {
		s.http.TLSConfig, s.http.ConnContext = https, access.ConnContext
		s.http.HTTP2 = &http.HTTP2Config{
			MaxConcurrentStreams: mostStreams, MaxReceiveBufferPerStream: streamWindow, MaxReceiveBufferPerConnection: connectionWindow,
			WriteByteTimeout: api.AnswerTimeout,
		}
		run = func(listener net.Listener) error { return s.http.ServeTLS(listener, "", "") }
	}
	s.serving.Go(func() {
		if err := run(lazyListener{s.listener}); !errors.Is(err, http.ErrServerClosed) {
			s.failed <- fmt.Errorf("serving on %s: %w", s.listener.Addr(), err)
		}
	})
}

func (s *server) countConnection(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.connections.Add(1)
	case http.StateClosed, http.StateHijacked:
		s.connections.Add(-1)
	}
}

// stopAccepting gives callers that have just connected time to send their
// request. Closing the port would reset them, and a load balancer cannot know
// that such a POST is safe to repeat.
func (s *server) stopAccepting() {
	const timeToSend = 250 * time.Millisecond
	ignoreNewConnections(s.listener)
	time.Sleep(timeToSend)
}

// finishRequests stops listening, and waits up to limit for open requests.
func (s *server) finishRequests(limit time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	// What is still open then is for close.
	_ = s.http.Shutdown(ctx)
}

// close cuts off the answers that are not written when ctx ends.
func (s *server) close(ctx context.Context) {
	if s == nil {
		return
	}
	_ = s.http.Shutdown(ctx)
	_ = s.http.Close()
	_ = s.listener.Close()
	s.serving.Wait()
}
