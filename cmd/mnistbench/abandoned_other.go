//go:build !unix

package main

import "context"

// untilAbandoned has nothing to catch here: a closed console comes as SIGTERM, and a closed pipe kills nothing.
func untilAbandoned(parent context.Context) (ctx context.Context, stop func()) {
	return context.WithCancel(parent)
}
