package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
	"github.com/quern/quern/internal/console"
)

// A printer sends results to standard output, and progress and notices to standard error.
type printer struct {
	json bool
	err  error // the first failure to write a result

	stage string
	bar   *bar // nil unless a stage is under way on a terminal
}

// report prints an event as JSON, or else its text.
func report[Event any](p *printer, event Event, text string) { reportAll(p, []Event{event}, text) }

// reportAll prints events as JSON, or else one text for them all.
func reportAll[Event any](p *printer, events []Event, text string) {
	p.aboveBar(func() {
		w := bufio.NewWriter(os.Stdout)
		if p.json {
			encoder := json.NewEncoder(w)
			for _, event := range events {
				p.err = cmp.Or(p.err, encoder.Encode(event))
			}
		} else {
			_, _ = fmt.Fprintln(w, text) // the writer keeps its first error
		}
		p.err = cmp.Or(p.err, w.Flush())
	})
}

// Event prints a result of training or scoring.
func (p *printer) Event(e recipes.Event) {
	if e.Event == "done" {
		p.endBar()
	}
	report(p, e, e.String())
}

// Notice prints one line on standard error.
func (p *printer) Notice(message string) {
	p.aboveBar(func() { fmt.Fprintln(os.Stderr, "mnistbench:", strings.Join(strings.Fields(message), " ")) })
}

// Progress draws a bar with the time left, on a terminal only.
func (p *printer) Progress(stage string, step, steps int) {
	if stage != p.stage {
		p.endBar()
		p.stage = stage
		if stderr := int(os.Stderr.Fd()); term.IsTerminal(stderr) {
			columns, _, _ := term.GetSize(stderr) // 0 if it does not tell
			p.bar = &bar{terminal: os.Stderr, columns: cmp.Or(max(columns, 0), console.Width), stage: stage}
		}
	}
	if p.bar != nil {
		p.bar.advance(step, steps, time.Now())
	}
}

func (p *printer) aboveBar(write func()) {
	if p.bar == nil {
		write()
		return
	}
	p.bar.erase()
	write()
	p.bar.draw(time.Now())
}

func (p *printer) endBar() {
	if p.bar != nil {
		p.bar.erase()
	}
	p.bar = nil
	p.stage = ""
}
