package recipes

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/quern/quern/cmd/mnistbench/internal/report"
	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/mlp"
)

// The files of a run's folder.
const (
	modelFile      = trained.File
	checkpointFile = "checkpoint.safetensors"
	reportFile     = "report.html"
	settingsFile   = "settings.json"
	summaryFile    = "summary.json"

	runsFolder = "runs"
)

var runFiles = []string{checkpointFile, modelFile, reportFile, settingsFile, summaryFile}

// lastRun returns the highest N for which runs/recipe-N exists.
func lastRun(recipe string) (last int) {
	entries, _ := os.ReadDir(runsFolder) // without the folder there are no runs
	for _, entry := range entries {
		if digits, ok := strings.CutPrefix(entry.Name(), recipe+"-"); ok {
			number, _ := strconv.Atoi(digits)
			last = max(last, number)
		}
	}
	return last
}

func runFolder(recipe string, number int) string {
	return filepath.Join(runsFolder, fmt.Sprint(recipe, "-", number))
}

// resumeFolder returns the folder that --resume goes on in, or "" if there is no run yet.
func resumeFolder(out, recipe string) string {
	if last := lastRun(recipe); out == "" && last > 0 {
		return runFolder(recipe, last)
	}
	return out
}

// newFolder makes a folder under runs that no other process has.
func newFolder(recipe string) (string, error) {
	if err := os.MkdirAll(runsFolder, 0o777); err != nil {
		return "", err
	}
	for number := lastRun(recipe) + 1; ; number++ {
		dir := runFolder(recipe, number)
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

// claim takes the run's folder. It comes after all checks, so that a refused run leaves nothing behind.
func (r *run) claim() error {
	if r.claimed {
		return nil
	}
	if err := r.takeFolder(); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	r.claimed = true
	return nil
}

// takeFolder proves that the folder can be written, and that doing so destroys nothing.
func (r *run) takeFolder() (err error) {
	if r.dir == "" {
		r.dir, err = newFolder(r.Recipe)
	} else {
		err = os.MkdirAll(r.dir, 0o777)
	}
	if err != nil {
		return err
	}
	if err := r.lock(); err != nil {
		return err
	}
	for _, name := range runFiles {
		if err := r.checkReplaceable(name); err != nil {
			return err
		}
	}
	for _, name := range runFiles {
		if err := atomicfile.Sweep(filepath.Join(r.dir, name)); err != nil {
			return err
		}
	}
	return writeJSON(filepath.Join(r.dir, settingsFile), r.journal.Settings)
}

func (r *run) lock() (err error) {
	if r.unlock == nil {
		r.unlock, err = lockFolder(r.dir, r.Notice)
	}
	return err
}

// checkReplaceable refuses a file that is there, unless the run being resumed made it.
func (r *run) checkReplaceable(name string) error {
	switch {
	case !exists(r.dir, name):
		return nil
	case !r.Resume:
		return fmt.Errorf("%s already has a %s: add --resume to go on with that run, or choose another folder",
			r.dir, name)
	case !r.made(name):
		return fmt.Errorf("%s has a %s that this run did not make: move it away, or choose another folder", r.dir, name)
	case r.checkpoint == nil && name != settingsFile && name != summaryFile:
		return fmt.Errorf("%s has a %s but no checkpoint to resume from", r.dir, name)
	}
	return nil
}

// made tells by its contents whether a file in the folder can be this run's.
func (r *run) made(name string) bool {
	path := filepath.Join(r.dir, name)
	switch name {
	case settingsFile:
		settings := readSettings(path)
		unknown := func(flag string) bool { return r.journal.Settings[flag] == "" }
		return settings != nil && !slices.ContainsFunc(slices.Collect(maps.Keys(settings)), unknown)
	case summaryFile:
		_, err := readSummaryFile(r.dir)
		return err == nil
	case reportFile:
		page, err := os.ReadFile(path)
		return err == nil && report.IsPage(page)
	case modelFile:
		model, err := trained.Load(path)
		return err == nil && r.trains(model.Network)
	default:
		return true // the checkpoint has been read
	}
}

// trains reports whether n has this run's metadata, and begins with its layers.
func (r *run) trains(n *mlp.Network) bool {
	hidden := n.Layers[:min(len(r.Hidden), len(n.Layers))]
	sameWidth := func(layer mlp.Layer, width int) bool { return layer.Weights.Cols == width }
	return maps.Equal(n.Meta, r.journal.Meta) && slices.EqualFunc(hidden, r.Hidden, sameWidth)
}

// readSettings returns nil unless the file is a run's, with its fingerprint of the data.
func readSettings(path string) (settings map[string]string) {
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &settings) != nil || !strings.Contains(settings["data"], fingerprintMark) {
		return nil
	}
	return settings
}
