//go:build !((linux || darwin) && (amd64 || arm64))

package main

import (
	"errors"

	"github.com/quern/quern/bench"
	"github.com/quern/quern/kernels"
)

var errNoLibraries = errors.New("shared libraries are loaded only on 64-bit Linux and macOS")

func load(string) (kernels.Backend[float32], kernels.Backend[float64], error) {
	return nil, nil, errNoLibraries
}

func loadIntegers(string) (bench.IntegerGEMM, error) { return nil, errNoLibraries }
