//go:build !linux

package pool

import "runtime"

func allowedCores() int { return runtime.NumCPU() }
