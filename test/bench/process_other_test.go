//go:build !linux

package bench

import "syscall"

var dieWithParent *syscall.SysProcAttr
