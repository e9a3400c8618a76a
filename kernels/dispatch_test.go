package kernels

import (
	"strings"
	"testing"
)

func TestExpectedSetRuns(t *testing.T) {
	if *onlySet == "" {
		t.Skipf("no -isa flag says what to expect; dispatch chose %s", chosen.name)
	}
	if got := Describe().Kernels; got != *onlySet {
		t.Fatalf("dispatch chose %s, want %s", got, *onlySet)
	}
}

func TestChooseSet(t *testing.T) {
	for _, want := range runnable {
		if got, err := chooseSet(want.name); got != want || err != nil {
			t.Errorf("asked for %s, got %s and %v", want.name, got.name, err)
		}
	}
	foreign := "neon"
	if runnable[len(runnable)-1].name == foreign {
		foreign = "avx2"
	}
	for _, name := range []string{foreign, "mmx"} {
		if got, err := chooseSet(name); got != runnable[len(runnable)-1] || err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("asked for %s, got %s and %v", name, got.name, err)
		}
	}
}
