package cpu

import (
	"strings"
	"testing"
)

func TestChoosesWhatIsAskedFor(t *testing.T) {
	for _, want := range Runnable {
		if got, err := choose(strings.ToUpper(want.String())); got != want || err != nil {
			t.Errorf("asked for %s, got %s and %v", want, got, err)
		}
	}
}

func TestRefusesWhatCannotRun(t *testing.T) {
	foreign := NEON
	if Fastest() == NEON {
		foreign = AVX2
	}
	for _, name := range []string{foreign.String(), "mmx"} {
		if got, err := choose(name); got != Fastest() || err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("asked for %s, got %s and %v", name, got, err)
		}
	}
}
