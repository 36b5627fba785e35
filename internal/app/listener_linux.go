package app

import (
	"net"

	"golang.org/x/sys/unix"
)

// ignoreNewConnections makes the kernel drop connection attempts, while those
// under way complete. A caller tries again a second later, and is then refused
// before it has sent anything. It does nothing where filters are not allowed.
func ignoreNewConnections(listener *net.TCPListener) {
	const tcpFlagsOffset, syn, wholePacket = 13, 0x02, 0xffffffff
	dropSYN := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: tcpFlagsOffset},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: wholePacket},
	}
	if socket, err := listener.SyscallConn(); err == nil {
		_ = socket.Control(func(fd uintptr) {
			_ = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(dropSYN)), Filter: &dropSYN[0]})
		})
	}
}
