// Package kernel describes each kernel once, for any machine, and writes the packages' assembly and tables.
package kernel

import (
	"fmt"
	"go/format"
	"path/filepath"
	"strings"

	"github.com/quern/quern/kernels/_asm/machine"
)

// A library is a Go package with a table of kernels.
type library struct {
	name   string
	folder string // within kernels
	stem   string // of the generated files' names
	source string // the file that declares the table and the kernels' arguments
	table  string // the table's type
	topics []func(*target)
}

var libraries = []library{
	{
		name:   "kernels",
		folder: ".",
		stem:   "gemm",
		source: "gemm_routines.go",
		table:  "routines",
		topics: []func(*target){
			tileKernels, dotKernels, packKernels, sparseKernels, peakKernel, only(machine.Single, integerKernels),
		},
	},
	{
		name:   "tiny",
		folder: "internal/tiny",
		stem:   "tiny",
		source: "table.go",
		table:  "Kernels",
		topics: []func(*target){tinyKernel},
	},
	{
		name:   "vec",
		folder: "internal/vec",
		stem:   "vec",
		source: "table.go",
		table:  "Kernels",
		topics: []func(*target){
			activationKernels, softmaxKernels, normaliseKernels,
			vectorKernels, trainingKernels, rowKernels, magnitudeKernels,
			only(machine.Single, randomKernels), only(machine.Single, pixelKernels), // lanes are also 32-bit integers
			only(machine.Double, spectralKernels),
		},
	},
}

// only is for kernels that one precision has.
func only(p machine.Precision, define func(*target)) func(*target) {
	return func(t *target) {
		if t.Precision == p {
			define(t)
		}
	}
}

// Generate returns each generated file by its path within the folder of package kernels, whose sources it reads.
func Generate(root string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, l := range libraries {
		declared, err := readDeclarations(filepath.Join(root, l.folder, l.source), l.table)
		if err != nil {
			return nil, err
		}
		for _, set := range machine.InstructionSets {
			assembly, source := l.generate(set, declared)
			formatted, err := format.Source([]byte(source))
			if err != nil {
				return nil, err
			}
			path := filepath.Join(l.folder, l.stem+set.FileSuffix)
			files[path+".s"] = assembly
			files[path+".go"] = formatted
		}
	}
	return files, nil
}

// generate returns one instruction set's assembly, and the Go file that declares and installs it.
func (l library) generate(set machine.InstructionSet, declared declarations) (assembly []byte, source string) {
	var file machine.File
	var stubs strings.Builder
	var targets []*target
	for _, p := range []machine.Precision{machine.Single, machine.Double} {
		t := &target{InstructionSet: set, Precision: p, declared: declared, file: &file, stubs: &stubs}
		t.entry("lanes", fmt.Sprint(t.lanes()))
		targets = append(targets, t)
	}
	for _, topic := range l.topics {
		for _, t := range targets {
			topic(t)
		}
	}

	var text strings.Builder
	fmt.Fprintf(&text, "%spackage %s\n\n", machine.Header, l.name)
	fmt.Fprintf(&text, "import %q\n\n", "github.com/quern/quern/internal/cpu")
	fmt.Fprintf(&text, "func init() { install(cpu.%s, &%s, &%s) }\n", set.Name, targets[0].name(), targets[1].name())
	for _, t := range targets {
		fmt.Fprintf(&text, "\nvar %s = %s[%s]{\n%s}\n", t.name(), l.table, t.GoType(), &t.table)
	}
	return file.Contents(), text.String() + stubs.String()
}

// A target is one instruction set at one precision: what fills one table.
type target struct {
	machine.InstructionSet
	machine.Precision
	declared     declarations
	readsInPlace bool // see machine.Declaration
	file         *machine.File
	stubs        *strings.Builder // the Go declarations
	table        strings.Builder  // the fields of the table's literal
}

// name returns that of the table's variable.
func (t *target) name() string {
	return fmt.Sprint(strings.ToLower(t.Name), "Float", 8*int(t.Precision))
}

func (t *target) lanes() int { return t.VectorBytes() / int(t.Precision) }

// entry sets a field of the table.
func (t *target) entry(field, value string) { fmt.Fprintf(&t.table, "%s: %s,\n", field, value) }

// listEntry sets a field that is a slice.
func (t *target) listEntry(field string, items []string) {
	t.entry(field, goSyntax(t.declared.lookUp(field), t.Precision)+list(items))
}

func list(items []string) string { return "{\n" + strings.Join(items, ",\n") + ",\n}" }

// define writes a kernel and its Go declaration, and returns its symbol.
// It takes the arguments of kind, which is a function type or a field of the table.
func (t *target) define(name, kind string, body func(*machine.Function)) string {
	symbol := fmt.Sprintf("%sF%d%s", name, 8*t.Precision, t.Name)
	d := t.declared.kernel(symbol, kind, t.Precision)
	d.InPlace = t.readsInPlace
	fmt.Fprintf(t.stubs, "\n//go:noescape\nfunc %s%s\n", symbol, d.Signature)
	t.Define(t.file, t.Precision, d, body)
	return symbol
}

// routine defines a kernel that has the table's field of the same name to itself.
func (t *target) routine(name string, body func(*machine.Function)) {
	t.entry(name, t.define(name, name, body))
}
