package cli

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/quern/quern/internal/console"
)

const (
	barCells    = 24
	redrawAfter = 100 * time.Millisecond
)

// A bar is a line on a terminal that says how far a stage has come. Failures to draw it are ignored.
type bar struct {
	terminal io.Writer
	columns  int
	stage    string

	step, steps int
	// The pace is measured from the first step that is told of, which for a resumed run is not the first.
	firstStep      int
	started, drawn time.Time
	shown          int // columns
}

func (b *bar) advance(step, steps int, now time.Time) {
	if b.steps == 0 {
		b.firstStep, b.started = step, now
	}
	b.step, b.steps = step, steps
	if now.Sub(b.drawn) >= redrawAfter {
		b.draw(now)
	}
}

func (b *bar) draw(now time.Time) {
	share := float64(b.step) / float64(max(1, b.steps))
	filled := int(share * barCells)
	left := "starting"
	if taken := b.step - b.firstStep; taken > 0 {
		left = timeLeft(now.Sub(b.started).Seconds() / float64(taken) * float64(b.steps-b.step))
	}
	line := fmt.Sprintf("%s %3d%% |%s%s| %s", b.stage, int(100*share),
		strings.Repeat("█", filled), strings.Repeat(" ", barCells-filled), left)
	line = fmt.Sprintf("%-*.*s", min(b.shown, b.columns-1), b.columns-1, line) // one that wrapped could not be erased
	_, _ = io.WriteString(b.terminal, "\r"+line)
	b.drawn = now
	b.shown = utf8.RuneCountInString(line)
}

func (b *bar) erase() {
	_, _ = fmt.Fprintf(b.terminal, "\r%*s\r", b.shown, "")
	b.shown = 0
}

func timeLeft(seconds float64) string {
	minutes := int(math.Round(seconds / 60))
	var span string
	switch {
	case seconds < 90:
		span = console.Count(max(1, int(math.Round(seconds))), "second")
	case minutes < 90:
		span = console.Count(minutes, "minute")
	case minutes < 10*60 && minutes%60 > 0:
		span = console.Count(minutes/60, "hour") + " " + console.Count(minutes%60, "minute")
	default:
		span = console.Count((minutes+30)/60, "hour")
	}
	return "about " + span + " left"
}
