package bench

import "syscall"

// dieWithParent ends a child even if the benchmark is killed or times out.
var dieWithParent = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
