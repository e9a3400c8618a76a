//go:build unix && !linux

package bench

import "syscall"

// endWithParent gives a contender a process group of its own. When that is orphaned while the contender is
// stopped, the system hangs it up and wakes it. It would otherwise never see its input end.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
