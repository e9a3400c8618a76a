package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A printer sends results to standard output, and progress and notices to standard error.
type printer struct {
	json bool
	bar  *progressbar.ProgressBar
	err  error // the first failure to write a result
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

func (p *printer) notice(text string) {
	p.endBar()
	fmt.Fprintln(os.Stderr, "mnistbench:", text)
}

// startBar shows a progress bar with the time left, on a terminal only. Failures to draw it are ignored.
func (p *printer) startBar(label string, total int64) {
	p.endBar()
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(label),
			progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
}

func (p *printer) advanceBar(steps int64) {
	if p.bar != nil {
		_ = p.bar.Add64(steps)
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
}
