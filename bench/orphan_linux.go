package bench

import "syscall"

// endWithParent has a contender killed if this process is, since a stopped one would never see its input end.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
