//go:build !unix

package bench

import (
	"os"
	"syscall"
	"time"
)

// suspend has no signal to send here, so it outwaits the longest spin: Intel OpenMP's 200 ms.
func suspend(*os.Process) error {
	time.Sleep(250 * time.Millisecond)
	return nil
}

func resume(*os.Process) error { return nil }

// endWithParent needs nothing here: a contender that is never stopped ends when its input does.
func endWithParent() *syscall.SysProcAttr { return nil }
