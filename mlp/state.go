package mlp

import (
	"fmt"
	"strconv"

	"github.com/quern/quern/internal/course"
	"github.com/quern/quern/internal/tensorfile"
	"github.com/quern/quern/internal/weights"
)

// A State points at everything that a trainer changes as it runs. Saved between two steps and restored
// into a trainer that was set up alike, it makes that one go on exactly as the first would have.
type State struct {
	Matrices map[string]Matrix // a wide one may be in pieces, such as w and w[:,64:], which a checkpoint joins
	Counts   map[string]*int
	Reals    map[string]*float64
	Restored map[string]func() // called when [Checkpoint.Restore] has filled the others
}

// NewState returns an empty state, for a trainer to fill.
func NewState() State {
	return State{map[string]Matrix{}, map[string]*int{}, map[string]*float64{}, map[string]func(){}}
}

// Include adds another state's entries, with a prefix on their names.
func (s State) Include(prefix string, other State) {
	include(s.Matrices, prefix, other.Matrices)
	include(s.Counts, prefix, other.Counts)
	include(s.Reals, prefix, other.Reals)
	include(s.Restored, prefix, other.Restored)
}

func include[V Matrix | *int | *float64 | func()](dst map[string]V, prefix string, src map[string]V) {
	for name, v := range src {
		dst[prefix+name] = v
	}
}

// trainerState returns the position in a course, and the network that the caller holds.
func trainerState(c *course.Course, kept *Network) State {
	s := NewState()
	c.Expose(s.Counts, s.Reals)
	s.Include("kept.", kept.state())
	return s
}

func (n *Network) state() State {
	s := NewState()
	for l, layer := range n.Layers {
		s.Matrices[fmt.Sprint(l, ".weights")] = layer.Weights
		s.Matrices[fmt.Sprint(l, ".bias")] = layer.biasRow()
	}
	return s
}

// Save writes a checkpoint, with the caller's notes. The file is replaced atomically.
func (s State) Save(path string, notes map[string]string) error {
	file := tensorfile.New(tensorfile.Checkpoint, notes)
	for name, m := range weights.Wholes(s.Matrices) {
		file.Matrices[name] = m.Joined()
	}
	for name, count := range s.Counts {
		if *count < 0 {
			return fmt.Errorf("cannot write %s: the count %s is negative", path, name)
		}
		file.Meta[tensorfile.StatePrefix+name] = strconv.Itoa(*count)
	}
	for name, x := range s.Reals {
		file.Meta[tensorfile.StatePrefix+name] = strconv.FormatFloat(*x, 'g', -1, 64)
	}
	return file.Write(path)
}

// A Checkpoint is a saved [State].
type Checkpoint struct {
	path string
	file tensorfile.File
}

// LoadCheckpoint reads a file that [State.Save] wrote.
func LoadCheckpoint(path string) (*Checkpoint, error) {
	file, err := tensorfile.ReadCheckpoint(path)
	if err != nil {
		return nil, err
	}
	return &Checkpoint{path, file}, nil
}

// Note returns one of the notes that were saved with the state.
func (c *Checkpoint) Note(key string) string { return c.file.Notes()[key] }

// Restore copies the checkpoint into a trainer's state. After an error the trainer is of no use.
func (c *Checkpoint) Restore(s State) error {
	misfit := func(name string) error {
		return fmt.Errorf("%s: %s is missing or does not fit this training", c.path, name)
	}
	for name, m := range weights.Wholes(s.Matrices) {
		saved := c.file.Matrices[name]
		if saved.Rows != m.Rows || saved.Cols != m.Cols {
			return misfit(name)
		}
		m.Set(saved)
	}
	var err error
	for name, count := range s.Counts {
		*count, err = strconv.Atoi(c.file.Meta[tensorfile.StatePrefix+name])
		if err != nil || *count < 0 {
			return misfit(name)
		}
	}
	for name, x := range s.Reals {
		if *x, err = strconv.ParseFloat(c.file.Meta[tensorfile.StatePrefix+name], 64); err != nil {
			return misfit(name)
		}
	}
	for _, restored := range s.Restored {
		restored()
	}
	return nil
}
