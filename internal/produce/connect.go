package produce

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/IBM/sarama"
	"github.com/xdg-go/scram"
)

const (
	// tokenTimeout bounds the wait for an OAuth token.
	tokenTimeout = 10 * time.Second
	// loginInterval is the pause after a failed login, which is slow to mend and
	// costs the broker or an identity provider much.
	loginInterval = time.Second
)

func loginFailed(err error) bool {
	_, noToken := errors.AsType[tokenError](err)
	return noToken || errors.Is(err, sarama.ErrSASLAuthenticationFailed)
}

// brokerDialer's keep-alive probes keep an idle connection open through
// firewalls, and find one that died without a word.
var brokerDialer = net.Dialer{
	Timeout:         connectTimeout,
	KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 3},
}

// A connector opens connections to brokers, each with the latest credentials.
type connector struct {
	config      *sarama.Config
	credentials func() *Credentials
}

// open begins to connect, as sarama.Broker.Open does. It dials until ctx ends,
// and passes the outcome through adopt. TLS is done here and not by sarama, so
// that what adopt sees is Kafka's own frames.
func (c connector) open(ctx context.Context, broker *sarama.Broker, adopt func(net.Conn, error) (net.Conn, error)) error {
	config, credentials := *c.config, c.credentials()
	config.Net.Proxy.Enable = true
	config.Net.Proxy.Dialer = dialFunc(func(address string) (net.Conn, error) {
		socket, err := brokerDialer.DialContext(ctx, "tcp", address)
		if err == nil && credentials.TLS != nil {
			socket, err = startTLS(ctx, socket, address, credentials.TLS)
		}
		return adopt(socket, err)
	})

	sasl := &config.Net.SASL
	sasl.Enable, sasl.Mechanism = credentials.Mechanism != "", sarama.SASLMechanism(credentials.Mechanism)
	sasl.User, sasl.Password = credentials.Username, credentials.Password
	sasl.TokenProvider = tokenProvider{ctx, c.credentials}
	sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient {
		if credentials.Mechanism == SASLScramSHA512 {
			return &scramClient{hash: scram.SHA512}
		}
		return &scramClient{hash: scram.SHA256}
	}
	if !config.Version.IsAtLeast(sarama.V1_0_0_0) {
		sasl.Version = sarama.SASLHandshakeV0
	}
	return broker.Open(&config)
}

type dialFunc func(address string) (net.Conn, error)

func (d dialFunc) Dial(_, address string) (net.Conn, error) { return d(address) }

// startTLS closes the socket if the handshake fails.
func startTLS(ctx context.Context, socket net.Conn, address string, config *tls.Config) (net.Conn, error) {
	if config.ServerName == "" {
		config = config.Clone()
		config.ServerName, _, _ = net.SplitHostPort(address)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	secured := tls.Client(socket, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return abruptTLS{secured}, nil
}

// abruptTLS closes without TLS's farewell, which would wait for a stalled broker.
type abruptTLS struct{ *tls.Conn }

func (c abruptTLS) Close() error { return c.NetConn().Close() }

// A tokenProvider is asked again whenever a broker wants a session renewed.
type tokenProvider struct {
	life        context.Context
	credentials func() *Credentials
}

type tokenError struct{ error }

func (p tokenProvider) Token() (*sarama.AccessToken, error) {
	credentials := p.credentials()
	if credentials.Token == nil {
		return nil, tokenError{fmt.Errorf("the mechanism is no longer %s", SASLOAuthBearer)}
	}
	ctx, cancel := context.WithTimeout(p.life, tokenTimeout)
	defer cancel()
	token, err := credentials.Token(ctx)
	if err != nil {
		return nil, tokenError{err}
	}
	return &sarama.AccessToken{Token: token, Extensions: credentials.Extensions}, nil
}

type scramClient struct {
	*scram.ClientConversation
	hash scram.HashGeneratorFcn
}

// Begin takes the name and password as they are, since Kafka does not apply
// SASLprep to them either.
func (c *scramClient) Begin(user, password, authorizationID string) error {
	client, err := c.hash.NewClientUnprepped(user, password, authorizationID)
	if err == nil {
		c.ClientConversation = client.NewConversation()
	}
	return err
}
