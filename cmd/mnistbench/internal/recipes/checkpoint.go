package recipes

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/mlp"
)

// A journal is what a checkpoint says of the run, beside the trainer's state.
type journal struct {
	Settings map[string]string `json:"settings"`
	Source   string            `json:"source"`          // where the data was last read from
	Label    string            `json:"label,omitempty"` // and with which label column
	// Meta is the model's. It has no scale if the run began in format version 1.
	Meta    map[string]string `json:"meta"`
	Origin  *trained.Outline  `json:"from,omitempty"` // so that resuming does not need the file in --from
	Phase   string            `json:"phase"`
	Seconds float64           `json:"seconds"` // of all the run's parts so far
	History []Event           `json:"history"`
	Best    Event             `json:"best"` // the validation that the kept model won
}

const journalNote = "run"

func (r *run) seconds() float64 { return r.earlierSeconds + time.Since(r.Start).Seconds() }

func (r *run) saveCheckpoint(t trainer) error {
	r.journal.Seconds = r.seconds()
	note, err := json.Marshal(r.journal)
	if err != nil {
		return err
	}
	r.saved = time.Now()
	return t.State().Save(filepath.Join(r.dir, checkpointFile), map[string]string{journalNote: string(note)})
}

// A trainer is one of mlp's or rbm's.
type trainer interface {
	Run(ctx context.Context, report func(mlp.Progress) error) error
	State() mlp.State
}

// phase runs a trainer from wherever the checkpoint left it, and checkpoints it now and then, when
// interrupted and at its end. describe adds the phase's figures to each event.
func (r *run) phase(ctx context.Context, name string, epochs int, t trainer,
	describe func(mlp.Progress, *Event) error) error {
	if r.checkpoint != nil && r.journal.Phase == name {
		if err := r.checkpoint.Restore(t.State()); err != nil {
			return err
		}
	}
	if err := r.claim(); err != nil {
		return err
	}
	r.checkpoint = nil
	r.journal.Phase = name
	if epochs == 0 {
		return r.saveCheckpoint(t)
	}
	stage := name
	layer := 0
	r.Progress(stage, 0, 0)
	err := t.Run(ctx, func(p mlp.Progress) error {
		if p.Layer != layer {
			stage = fmt.Sprint("layer ", p.Layer)
			layer = p.Layer
		}
		r.Progress(stage, p.Step, p.Steps)
		if p.EndsEpoch || p.Validated {
			e := Event{Event: "epoch", Phase: name, Layer: p.Layer, Epoch: p.Epoch, Step: p.Step, Seconds: p.Seconds}
			if !p.EndsEpoch {
				e.Event = "validation"
			}
			if err := describe(p, &e); err != nil {
				return err
			}
			r.journal.History = append(r.journal.History, e)
			r.Event(e)
		}
		if time.Since(r.saved) < r.CheckpointEvery {
			return nil
		}
		return r.saveCheckpoint(t)
	})
	if err != nil && !interrupted(ctx, err) {
		return err
	}
	return cmp.Or(r.saveCheckpoint(t), err)
}

func interrupted(ctx context.Context, err error) bool {
	return ctx.Err() != nil && errors.Is(err, context.Cause(ctx))
}
