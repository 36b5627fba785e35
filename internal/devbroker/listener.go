package devbroker

import (
	"net"

	"ackgate/internal/devbroker/intercept"
)

// A listener gives kfake the broker's connections. It keeps its port while the broker is down, so
// that no other program can take it.
type listener struct {
	net.Listener
	broker *Broker
}

// Accept returns the next connection that arrives while the broker is not down.
func (l *listener) Accept() (net.Conn, error) {
	for {
		socket, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		c := &client{broker: l.broker, socket: socket}
		c.Conn = intercept.NewConn(socket, c)
		isAdded := l.broker.add(c)
		if isAdded {
			return c, nil
		}
		_ = socket.Close()
	}
}

// A client is one connection to the broker, and that connection's intercept.Filter.
type client struct {
	*intercept.Conn
	broker *Broker
	socket net.Conn
	// isStalled means that the client waits for a response that will never come. The broker's lock
	// guards it.
	isStalled bool
}

// Close is called by kfake when the connection has ended.
func (c *client) Close() error {
	c.broker.remove(c)
	return c.socket.Close()
}

// add notes a new connection. It returns false if the broker is down.
func (b *Broker) add(c *client) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.fault == Down {
		return false
	}
	b.clients[c] = struct{}{}
	return true
}

func (b *Broker) remove(c *client) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.clients, c)
}
