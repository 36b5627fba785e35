//go:build !linux

package app

import "net"

// ignoreNewConnections needs Linux's socket filters. Elsewhere, a connection
// made just as the port closes is reset.
func ignoreNewConnections(*net.TCPListener) {}
