package recipes

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/mlp"
)

// Saved is what the run to be resumed was begun with.
type Saved struct {
	Flags  map[string]string
	Origin *trained.Outline // of the model in --from, if the checkpoint makes its file needless
}

// FindSaved returns nothing if there is no run of that recipe.
// The flags come from its checkpoint, or if it was killed before the first, from its settings file.
func FindSaved(out, recipe string) (Saved, error) {
	dir := resumeFolder(out, recipe)
	if dir == "" {
		return Saved{}, nil
	}
	j := journal{Settings: readSettings(filepath.Join(dir, settingsFile))}
	if exists(dir, checkpointFile) {
		var err error
		if _, j, err = readCheckpoint(dir); err != nil {
			return Saved{}, err
		}
	}
	if j.Settings["recipe"] != recipe {
		return Saved{}, nil
	}
	flags := j.Settings
	delete(flags, "recipe")
	delete(flags, "data") // that is a fingerprint
	if j.Source != "" {
		flags["data"] = j.Source
		flags["label"] = j.Label
	}
	return Saved{flags, j.Origin}, nil
}

// source returns what --data takes for a set from any working folder.
func source(name string) string {
	if trained.IsPublished(name) {
		return name
	}
	path, _ := filepath.Abs(name) // without it, --resume needs --data again
	return path
}

func readCheckpoint(dir string) (*mlp.Checkpoint, journal, error) {
	path := filepath.Join(dir, checkpointFile)
	checkpoint, err := mlp.LoadCheckpoint(path)
	if err != nil {
		return nil, journal{}, err
	}
	var j journal
	if err := json.Unmarshal([]byte(checkpoint.Note(journalNote)), &j); err != nil {
		return nil, journal{}, fmt.Errorf("%s is not the checkpoint of a run: %w", path, err)
	}
	if j.Settings["persistent"] != "" && j.Settings["persistent-rate"] == "" {
		j.Settings["persistent-rate"] = "0" // such a run's chains have had momentum, and must go on with it
	}
	if j.Settings != nil && j.Settings["precision"] == "" {
		j.Settings["precision"] = "float32"
	}
	if j.Settings["optimizer"] != "" && j.Settings["grid"] == "" {
		j.Settings["grid"], j.Settings["focus"] = "0", "0"
	}
	return checkpoint, j, nil
}

// openCheckpoint reads the folder's checkpoint and returns its journal.
// That is nil for a run that was killed before its first one, which just starts again.
func (r *run) openCheckpoint() (*journal, error) {
	if r.dir == "" || !exists(r.dir, checkpointFile) {
		return nil, nil
	}
	// Nobody may move the run on between this reading and our first writing.
	if err := r.lock(); err != nil {
		return nil, err
	}
	checkpoint, saved, err := readCheckpoint(r.dir)
	r.checkpoint = checkpoint
	return &saved, err
}

// continueJournal takes up the saved run's history, if this is the same run.
func (r *run) continueJournal(saved journal) error {
	if err := compareSettings(saved.Settings, r.journal.Settings, r.extendable()); err != nil {
		return fmt.Errorf("cannot resume %s: %w", r.dir, err)
	}
	r.journal.Phase = saved.Phase
	r.journal.History = saved.History
	r.journal.Best = saved.Best
	r.earlierSeconds = saved.Seconds
	return nil
}

// compareSettings names each way in which a resumed run differs from the saved one. The flag extendable may have risen.
func compareSettings(saved, now map[string]string, extendable string) error {
	if saved["recipe"] != now["recipe"] {
		return fmt.Errorf("the recipe was %s, not %s", saved["recipe"], now["recipe"])
	}
	var differences []string
	for _, flag := range slices.Sorted(maps.Keys(now)) {
		before, _ := strconv.Atoi(saved[flag])
		after, _ := strconv.Atoi(now[flag])
		if saved[flag] == now[flag] || flag == extendable && after > before {
			continue
		}
		difference := fmt.Sprintf("--%s was %s, not %s", flag, cmp.Or(saved[flag], "left out"), now[flag])
		if flag == "epochs" && after > before {
			difference += ", and the schedule depends on it"
		}
		differences = append(differences, difference)
	}
	if differences != nil {
		return errors.New(strings.Join(differences, "; "))
	}
	return nil
}
