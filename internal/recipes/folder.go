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

	"github.com/quern/quern/internal/atomicfile"
)

// The files of a run's folder.
const (
	modelFile      = "model.safetensors"
	checkpointFile = "checkpoint.safetensors"
	reportFile     = "report.html"
	settingsFile   = "settings.json" // written first, which claims the folder

	runsFolder = "runs"
)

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

// claimFolder proves that dir can be written, and that doing so destroys nothing.
func claimFolder(dir string, settings map[string]string, resume bool) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	ours := resume && (exists(dir, checkpointFile) || exists(dir, settingsFile) && !exists(dir, modelFile))
	if !ours {
		for _, name := range []string{checkpointFile, modelFile, reportFile, settingsFile} {
			if exists(dir, name) && resume {
				return fmt.Errorf("%s has a %s but no checkpoint to resume from", dir, name)
			} else if exists(dir, name) {
				return fmt.Errorf("%s already has a %s: add --resume to go on with that run, or choose another folder", dir, name)
			}
		}
		claim, err := os.OpenFile(filepath.Join(dir, settingsFile), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
		if err != nil {
			return err
		}
		if err := claim.Close(); err != nil {
			return err
		}
	}
	text, err := json.MarshalIndent(settings, "", "  ")
	if err != nil {
		return err
	}
	return errors.Join(atomicfile.Sweep(dir), atomicfile.Write(filepath.Join(dir, settingsFile), append(text, '\n')))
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
		difference := fmt.Sprintf("--%s was %s, not %s", flag, saved[flag], now[flag])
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
