package cli

import (
	"strings"
	"testing"
	"time"
)

func TestTheBarShowsAtOnceAndTellsTheTimeLeft(t *testing.T) {
	var terminal strings.Builder
	b := bar{terminal: &terminal, columns: 80, stage: "train"}
	start := time.Now()
	for _, c := range []struct {
		step, steps int
		after       time.Duration
		want        string
	}{
		{0, 0, 0, "train   0% |                        | starting"},
		{1000, 2_500_000, time.Millisecond, ""}, // resumed, and too soon to draw again
		{3000, 2_500_000, 201 * time.Millisecond, "train   0% |                        | about 4 minutes left"},
		{5000, 2_500_000, 8 * time.Second, "train   0% |                        | about 83 minutes left"},
		{6000, 2_500_000, 15 * time.Second, "train   0% |                        | about 2 hours 5 minutes left"},
		{1_251_000, 2_500_000, 20 * time.Second, "train  50% |████████████            | about 20 seconds left       "},
	} {
		terminal.Reset()
		b.advance(c.step, c.steps, start.Add(c.after))
		if got := strings.TrimPrefix(terminal.String(), "\r"); got != c.want {
			t.Errorf("step %d drew %q, want %q", c.step, got, c.want)
		}
	}
	terminal.Reset()
	b.columns = 11
	b.draw(start)
	b.erase()
	if got, want := terminal.String(), "\rtrain  50%\r          \r"; got != want {
		t.Errorf("a narrow terminal got %q, want %q", got, want)
	}
}
