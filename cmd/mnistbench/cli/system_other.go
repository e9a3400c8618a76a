//go:build !unix

package cli

import (
	"context"
	"errors"
)

// untilAbandoned has nothing to catch here: a closed console comes as SIGTERM, and a closed pipe kills nothing.
func untilAbandoned(parent context.Context) (ctx context.Context, stop func()) {
	return context.WithCancel(parent)
}

func become(_, _ []string) error {
	return errors.New("shared libraries are loaded only on 64-bit Linux and macOS")
}
