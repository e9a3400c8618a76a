package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/quern/quern/cmd/mnistbench/internal/recipes"
)

// A printer sends results to standard output, and progress and notices to standard error.
type printer struct {
	json bool
	err  error // the first failure to write a result

	bar         *progressbar.ProgressBar
	stage       string
	stepsBefore int
	drawn       time.Time
}

// report prints an event as JSON, or else its text.
func report[Event any](p *printer, event Event, text string) {
	p.clearBar()
	var err error
	if p.json {
		err = json.NewEncoder(os.Stdout).Encode(event)
	} else {
		_, err = fmt.Println(text)
	}
	p.err = cmp.Or(p.err, err)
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
	p.clearBar()
	fmt.Fprintln(os.Stderr, "mnistbench:", strings.Join(strings.Fields(message), " "))
}

// Progress draws a bar with the time left, on a terminal only. Failures to draw it are ignored.
func (p *printer) Progress(stage string, step, steps int) {
	if stage != p.stage {
		p.endBar()
		p.stage = stage
		// The bar covers what is left, so that a resumed run's estimate is right.
		p.stepsBefore = step - 1
		if term.IsTerminal(int(os.Stderr.Fd())) {
			p.bar = progressbar.NewOptions(steps-p.stepsBefore,
				progressbar.OptionSetWriter(os.Stderr),
				progressbar.OptionSetDescription(stage),
				progressbar.OptionSetWidth(30),
				progressbar.OptionThrottle(100*time.Millisecond),
				progressbar.OptionClearOnFinish(),
			)
		}
	}
	if p.bar != nil && (step == steps || time.Since(p.drawn) > 20*time.Millisecond) {
		p.drawn = time.Now()
		_ = p.bar.Set(step - p.stepsBefore)
	}
}

func (p *printer) clearBar() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

func (p *printer) endBar() {
	p.clearBar()
	p.bar = nil
	p.stage = ""
}
