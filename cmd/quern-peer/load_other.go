//go:build !((linux || darwin) && (amd64 || arm64))

package main

import (
	"errors"

	"github.com/quern/quern/kernels"
)

func load(string) (kernels.Backend[float32], kernels.Backend[float64], error) {
	return nil, nil, errors.New("shared libraries can be timed only on 64-bit Linux and macOS")
}
