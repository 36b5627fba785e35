package main

import (
	"bytes"
	"net"
	"sync"
	"time"
)

// A distantListener's connections deliver what is written to them after a
// delay. Write does not wait for it, so the delays of pipelined requests
// overlap, as on a long path.
type distantListener struct {
	net.Listener
	delay time.Duration
}

func (l distantListener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return newDistantConn(socket, l.delay), nil
}

type distantConn struct {
	net.Conn
	delay   time.Duration
	path    chan packet
	closed  chan struct{}
	closing sync.Once
}

type packet struct {
	data []byte
	due  time.Time
}

func newDistantConn(socket net.Conn, delay time.Duration) *distantConn {
	c := &distantConn{Conn: socket, delay: delay, path: make(chan packet, 1024), closed: make(chan struct{})}
	go c.deliver()
	return c
}

func (c *distantConn) Write(data []byte) (int, error) {
	select {
	case c.path <- packet{bytes.Clone(data), time.Now().Add(c.delay)}:
		return len(data), nil
	case <-c.closed:
		return 0, net.ErrClosed
	}
}

func (c *distantConn) deliver() {
	defer c.Close()
	for {
		select {
		case p := <-c.path:
			time.Sleep(time.Until(p.due))
			if _, err := c.Conn.Write(p.data); err != nil {
				return
			}
		case <-c.closed:
			return
		}
	}
}

func (c *distantConn) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return c.Conn.Close()
}
