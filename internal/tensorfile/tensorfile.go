// Package tensorfile reads and writes Quern's models and checkpoints: safetensors files
// of float32 vectors and matrices, with a format version and a checksum.
package tensorfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/kernels"
)

const (
	versionKey  = "format_version"
	version     = "2"
	checksumKey = "crc32"
	kindKey     = "kind"
)

// readable are the versions that have been released. Version 2 adds metadata that a reader must not pass over.
var readable = []string{"1", version}

// Checkpoint is the kind of file that holds several copies of a model.
const Checkpoint = "checkpoint"

// These entries of the metadata are written by the models and trainers.
const (
	ActivationsKey = "activations"
	StatePrefix    = "state."
)

// These are the sizes of the largest files.
const modelGiB, checkpointGiB int64 = 4, 64

// A File is named tensors and metadata.
type File struct {
	Kind     string // what it holds, such as classifier or checkpoint
	Version  string // of the file that was read
	Matrices map[string]kernels.Matrix[float32]
	Vectors  map[string][]float32
	Meta     map[string]string // as stored
}

// New returns an empty file with the caller's notes, which may be any strings.
func New(kind string, notes map[string]string) File {
	return File{
		Kind:     kind,
		Version:  version,
		Matrices: map[string]kernels.Matrix[float32]{},
		Vectors:  map[string][]float32{},
		Meta:     escape(notes),
	}
}

// Notes returns the metadata that has not been taken, as it was given to [New].
func (f File) Notes() map[string]string { return unescape(f.Meta) }

// Take removes an entry from the metadata and returns it.
func (f File) Take(key string) string {
	defer delete(f.Meta, key)
	return f.Meta[key]
}

// Write replaces the file at path atomically. Equal contents give equal bytes. What [Read] would refuse is not written.
func (f File) Write(path string) error {
	views := map[string]safetensors.TensorView{}
	var failure error
	add := func(name string, values []float32, shape ...uint64) {
		data, encodeErr := binary.Append(nil, binary.LittleEndian, values)
		view, viewErr := safetensors.NewTensorView(safetensors.F32, shape, data)
		views[name] = view
		failure = errors.Join(failure, encodeErr, viewErr)
	}
	for name, m := range f.Matrices {
		dense := kernels.View(m.Rows, m.Cols, make([]float32, m.Rows*m.Cols))
		kernels.Copy(dense, m)
		add(name, dense.Data, uint64(m.Rows), uint64(m.Cols))
	}
	for name, v := range f.Vectors {
		add(name, v, uint64(len(v)))
	}
	meta := maps.Clone(f.Meta)
	meta[versionKey] = version
	meta[kindKey] = f.Kind
	meta[checksumKey] = checksum(views, meta)
	data, err := safetensors.Serialize(views, meta)
	if err := errors.Join(failure, err); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	limitGiB := modelGiB
	if f.Kind == Checkpoint {
		limitGiB = checkpointGiB
	}
	if int64(len(data)) > limitGiB<<30 {
		return fmt.Errorf("cannot write %s: it would pass the limit of %d GiB", path, limitGiB)
	}
	if _, _, err := verify(data); err != nil {
		return fmt.Errorf("cannot write %s, because it would not load: %w", path, err)
	}
	return atomicfile.Write(path, data)
}

// checksum covers the metadata and then the tensors, each in the order of their names.
func checksum(views map[string]safetensors.TensorView, meta map[string]string) string {
	var sum uint32
	add := func(data []byte) { sum = crc32.Update(sum, crc32.IEEETable, data) }
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		add([]byte(key + meta[key]))
	}
	for _, name := range slices.Sorted(maps.Keys(views)) {
		add(views[name].Data())
	}
	return fmt.Sprintf("%08x", sum)
}

// Read reads and verifies the file at path. Its errors name the file.
func Read(path string) (File, error) { return read(path, modelGiB) }

// ReadCheckpoint is [Read] for a file that must be a checkpoint.
func ReadCheckpoint(path string) (File, error) {
	f, err := read(path, checkpointGiB)
	if err == nil && f.Kind != Checkpoint {
		return File{}, fmt.Errorf("%s: its kind is %q, not a checkpoint", path, f.Kind)
	}
	return f, err
}

func readWhole(path string, limitGiB int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > limitGiB<<30 {
		return nil, fmt.Errorf("%s: not a regular file of at most %d GiB", path, limitGiB)
	}
	return os.ReadFile(path)
}

func read(path string, limitGiB int64) (File, error) {
	data, err := readWhole(path, limitGiB)
	if err != nil {
		return File{}, err
	}
	f, err := parse(data)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// verify returns the file without its tensors' values, and where those lie.
func verify(data []byte) (File, map[string]safetensors.TensorView, error) {
	views, meta, err := deserialize(data)
	if err != nil {
		return File{}, nil, err
	}
	f := New("", nil)
	maps.Copy(f.Meta, meta)
	sum := f.Take(checksumKey)
	if slices.Contains(readable, f.Meta[versionKey]) && sum != "" && sum != checksum(views, f.Meta) {
		return File{}, nil, fmt.Errorf(
			"damaged: the contents do not match the metadata's %s (leave that out of a file you edit)", checksumKey)
	}
	f.Version = f.Take(versionKey)
	if f.Version == "" {
		return File{}, nil, fmt.Errorf("%w: the metadata has no %s", ErrForeign, versionKey)
	} else if !slices.Contains(readable, f.Version) {
		return File{}, nil, fmt.Errorf(
			"format version %q is not known to this release, which reads up to version %s", f.Version, version)
	}
	f.Kind = f.Take(kindKey)
	for name, view := range views {
		shape := view.Shape()
		if view.DType() != safetensors.F32 || !isVectorOrMatrix(shape) {
			return File{}, nil, fmt.Errorf("tensor %q is %v of shape %v, not a float32 vector or matrix",
				name, view.DType(), shape)
		}
	}
	return f, views, nil
}

func isVectorOrMatrix(shape []uint64) bool {
	if len(shape) < 1 || len(shape) > 2 {
		return false
	}
	return slices.Min(shape) >= 1 && slices.Max(shape) <= math.MaxInt32
}

func parse(data []byte) (File, error) {
	f, views, err := verify(data)
	if err != nil {
		return File{}, err
	}
	for name, view := range views {
		shape := view.Shape()
		values := make([]float32, view.DataLen()/4)
		if _, err := binary.Decode(view.Data(), binary.LittleEndian, values); err != nil {
			return File{}, err
		}
		if len(shape) == 1 {
			f.Vectors[name] = values
		} else {
			f.Matrices[name] = kernels.View(int(shape[0]), int(shape[1]), values)
		}
	}
	return f, nil
}

func deserialize(data []byte) (map[string]safetensors.TensorView, map[string]string, error) {
	_, header, headerErr := safetensors.ReadMetadata(data)
	tensors, err := safetensors.Deserialize(data)
	if err = cmp.Or(headerErr, err); err != nil {
		if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\x80\x02\x8a")) {
			return nil, nil, errPickle
		}
		return nil, nil, fmt.Errorf("truncated, damaged or not a safetensors file (%w)", err)
	}
	views := map[string]safetensors.TensorView{}
	for _, t := range tensors.Tensors() {
		views[t.Name] = t.TensorView
	}
	return views, header.Metadata(), nil
}
