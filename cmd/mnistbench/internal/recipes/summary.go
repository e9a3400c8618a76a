package recipes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/quern/quern/cmd/mnistbench/internal/backend"
	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/internal/pool"
	"github.com/quern/quern/kernels"
)

// A Summary is what runs are compared by. A field is nil or zero where it does not apply or is not known.
type Summary struct {
	Recipe string `json:"recipe"`
	Data   string `json:"data,omitempty"`
	// These are what --data and --label take for it, from any working folder.
	Source string `json:"source,omitempty"`
	Label  string `json:"label,omitempty"`
	State  string `json:"state,omitempty"` // done or stopped

	TestErrors   *int     `json:"test_errors,omitempty"`
	TestExamples int      `json:"test_examples,omitempty"`
	ValidErrors  *int     `json:"valid_errors,omitempty"`
	ReconError   *float64 `json:"recon_error,omitempty"`

	Seconds float64 `json:"seconds"`
	// These are of the last phase, and the mean leaves out the scoring.
	Epochs       int     `json:"epochs"`
	EpochSeconds float64 `json:"epoch_seconds,omitempty"`
	// These are of all the RBMs together, if fine-tuning follows.
	PretrainEpochs       int     `json:"pretrain_epochs,omitempty"`
	PretrainEpochSeconds float64 `json:"pretrain_epoch_seconds,omitempty"`

	Precision string `json:"precision"`
	Backend   string `json:"backend"`
	CPU       string `json:"cpu,omitempty"`
	Kernels   string `json:"kernels,omitempty"`
	Threads   int    `json:"threads,omitempty"`

	Settings map[string]string `json:"settings"`
}

// summary has the scores that the kept model got along the way, if it got any.
func (j journal) summary() Summary {
	s := Summary{
		Recipe:      j.Settings["recipe"],
		Data:        j.Source,
		Source:      j.Source,
		Label:       j.Label,
		TestErrors:  j.Best.TestErrors,
		ValidErrors: j.Best.ValidErrors,
		Seconds:     j.Seconds,
		Precision:   j.Settings["precision"],
		Backend:     j.Settings["backend"],
		Settings:    j.Settings,
	}
	for _, e := range j.History {
		switch {
		case e.Event != "epoch":
		case e.Phase == "pretrain" && s.Recipe != "rbm":
			s.PretrainEpochs++
			s.PretrainEpochSeconds += e.Seconds
		default:
			s.Epochs++
			s.EpochSeconds += e.Seconds
		}
		if e.Phase == "finetune" {
			s.TestErrors, s.ReconError = e.TestErrors, e.ReconError
		}
	}
	s.EpochSeconds /= float64(max(1, s.Epochs))
	s.PretrainEpochSeconds /= float64(max(1, s.PretrainEpochs))
	return s
}

func (r *run) summary(state string, done Event) Summary {
	machine := kernels.Describe()
	s := r.journal.summary()
	s.Data = r.dataName
	s.State = state
	s.TestErrors = done.TestErrors
	s.TestExamples = done.TestExamples
	s.ReconError = done.ReconError
	s.Seconds = done.Seconds
	s.Precision = done.Precision
	s.CPU = cmp.Or(machine.CPU, runtime.GOARCH)
	s.Kernels = machine.Kernels
	s.Threads = pool.Threads(r.Threads)
	if r.GEMM != nil && !backend.IsShared(r.Backend) {
		s.Threads = pool.Threads(0) // --threads does not reach a linked library
	}
	return s
}

func writeJSON[V Summary | map[string]string](path string, value V) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(text, '\n'))
}

func readSummaryFile(dir string) (s Summary, err error) {
	path := filepath.Join(dir, summaryFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return Summary{}, err
	}
	if err := json.Unmarshal(text, &s); err != nil {
		return Summary{}, fmt.Errorf("%s: %w", path, err)
	}
	if !strings.Contains(s.Settings["data"], fingerprintMark) {
		return Summary{}, fmt.Errorf("%s is not the summary of a run", path)
	}
	return s, nil
}

// ReadSummary returns that of a run's folder. If the run has not left one, it is what the checkpoint tells,
// which has no State and no machine.
func ReadSummary(dir string) (Summary, error) {
	switch {
	case exists(dir, summaryFile):
		return readSummaryFile(dir)
	case exists(dir, checkpointFile):
		_, j, err := readCheckpoint(dir)
		return j.summary(), err
	}
	return Summary{}, fmt.Errorf("%s is not a run's folder: it has no %s or %s", dir, summaryFile, checkpointFile)
}

// DataOf returns what --data and --label take for a model's own data.
// Only a run's folder knows that of a set which is not published.
func DataOf(path string, m trained.Model) (source, label string) {
	dir, file := filepath.Split(trained.Path(path))
	if file != modelFile {
		return m.Data, ""
	}
	s, _ := ReadSummary(dir) // a model may lie anywhere
	return cmp.Or(s.Source, m.Data), s.Label
}
