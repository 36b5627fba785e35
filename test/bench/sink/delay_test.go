package main

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestDelaysOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const delay = 20 * time.Millisecond
		near, far := net.Pipe()
		conn, started := newDistantConn(far, delay), time.Now()
		defer conn.Close()
		for _, answer := range []string{"a", "b", "c"} {
			if _, err := io.WriteString(conn, answer); err != nil {
				t.Fatal(err)
			}
		}
		got := make([]byte, 3)
		if _, err := io.ReadFull(near, got); err != nil || string(got) != "abc" || time.Since(started) != delay {
			t.Errorf("read %q after %v: %v", got, time.Since(started), err)
		}
	})
}
