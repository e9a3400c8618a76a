//go:build unix

package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilAbandoned ends the context when the terminal hangs up or the output's reader goes away, which would otherwise
// kill the program. Either may come again while a run is saved, so unlike Ctrl-C they are caught until stop is called.
func untilAbandoned(parent context.Context) (ctx context.Context, stop func()) {
	signals := []os.Signal{syscall.SIGPIPE}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(parent, signals...)
}

// become replaces this process by a command, and returns only if that fails.
func become(command, environment []string) error {
	return syscall.Exec(command[0], command, environment)
}
