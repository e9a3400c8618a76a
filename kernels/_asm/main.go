// Command _asm generates the assembly of package kernels and the Go tables that list it.
// Run it with go generate in that package.
package main

import (
	"flag"
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"strings"
)

// An instructionSet is a machine and the width of its GEMM tile.
type instructionSet struct {
	name        string
	fileSuffix  string
	tileVectors int
	machine     func(*asmFile, precision) machine
}

var instructionSets = []instructionSet{
	{"avx2", "_amd64", 2, newAVX2},
	{"avx512", "_avx512_amd64", 4, newAVX512},
	{"neon", "_arm64", 4, newNEON},
}

// A topic is the kernels that share an assembly file.
type topic struct {
	name   string
	define func(*target)
}

var topics = []topic{
	{"gemm", tileKernels},
	{"dots", dotKernels},
	{"pack", packKernels},
	{"activation", activationKernels},
	{"vector", vectorKernels},
	{"sparse", sparseKernels},
	{"training", trainingKernels},
	{"random", singleOnly(randomKernels)},
	{"pixels", singleOnly(pixelKernels)},
}

// singleOnly is for kernels whose lanes are also 32-bit integers.
func singleOnly(define func(*target)) func(*target) {
	return func(t *target) {
		if t.precision == single {
			define(t)
		}
	}
}

func main() {
	dir := flag.String("out", "..", "the folder to write to")
	flag.Parse()
	for _, set := range instructionSets {
		if err := generate(set, *dir); err != nil {
			log.Fatal(err)
		}
	}
}

func generate(set instructionSet, dir string) error {
	var stubs strings.Builder
	targets := []*target{
		{instructionSet: set, precision: single, stubs: &stubs},
		{instructionSet: set, precision: double, stubs: &stubs},
	}
	for _, topic := range topics {
		file := &asmFile{}
		for _, t := range targets {
			t.file = file
			topic.define(t)
		}
		if err := os.WriteFile(filepath.Join(dir, topic.name+set.fileSuffix+".s"), file.contents(), 0o644); err != nil {
			return err
		}
	}
	source := header + "package kernels\n"
	for _, t := range targets {
		source += fmt.Sprintf("\nvar %sFloat%d = routines[%s]{\n%s}\n", set.name, 8*t.precision, t.goType(), &t.table)
	}
	formatted, err := format.Source([]byte(source + stubs.String()))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "routines"+set.fileSuffix+".go"), formatted, 0o644)
}
