package main

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/quern/quern/kernels/_asm/kernel"
)

func TestNEONWordsMatchTheirComments(t *testing.T) {
	files, err := kernel.Generate(root)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for name, source := range files {
		if !strings.HasSuffix(name, "_arm64.s") {
			continue
		}
		for line := range strings.Lines(string(source)) {
			if !strings.Contains(line, "WORD") || seen[line] {
				continue
			}
			seen[line] = true
			code, comment, _ := strings.Cut(strings.TrimSpace(line), " // ")
			var word uint32
			if _, err := fmt.Sscanf(code, "WORD $0x%x", &word); err != nil {
				t.Fatalf("%s: %q: %v", name, line, err)
			}
			if strings.HasPrefix(comment, "sdot") {
				// The disassembler is too old for SDOT, which is MUL with two more bits set.
				word ^= 0x6000
				comment = strings.NewReplacer("sdot", "mul", ".16b", ".4s", ".4b", ".s").Replace(comment)
			}
			instruction, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
			if got := arm64asm.GNUSyntax(instruction); err != nil || got != comment {
				t.Errorf("%s: %#08x is %q (%v), but its comment says %q", name, word, got, err, comment)
			}
		}
	}
	if len(seen) == 0 {
		t.Fatal("found no hand-encoded words")
	}
}
