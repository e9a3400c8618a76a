package tensorfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
)

// ErrForeign is wrapped by [Read] when a sound file comes from another program.
var ErrForeign = errors.New("not written by Quern")

var errPickle = errors.New("it is a zip archive or a pickle, as from torch.save, and pickles are never opened; " +
	"write the state_dict with safetensors.torch.save_file")

// A Tensor is one from another program. Values is nil unless it has floats, which are rounded to float32.
type Tensor struct {
	Type   string
	Shape  []uint64
	Values []float32
}

// ReadForeign returns the tensors of any safetensors file, and whether Quern wrote it.
func ReadForeign(path string) (tensors map[string]Tensor, isOwn bool, err error) {
	data, err := readWhole(path, modelGiB)
	if err != nil {
		return nil, false, err
	}
	views, meta, err := deserialize(data)
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", path, err)
	}
	tensors = map[string]Tensor{}
	for name, view := range views {
		tensors[name] = Tensor{view.DType().String(), view.Shape(), floatsOf(view)}
	}
	return tensors, meta[versionKey] != "" && meta[kindKey] != "", nil
}

var decoders = map[safetensors.DType]func([]byte) float32{
	safetensors.F16: func(b []byte) float32 { return float16.Frombits(binary.LittleEndian.Uint16(b)).Float32() },
	safetensors.BF16: func(b []byte) float32 {
		return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16)
	},
	safetensors.F32: func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) },
	safetensors.F64: func(b []byte) float32 { return float32(math.Float64frombits(binary.LittleEndian.Uint64(b))) },
}

func floatsOf(view safetensors.TensorView) []float32 {
	decode, isFloat := decoders[view.DType()]
	if !isFloat {
		return nil
	}
	data, size := view.Data(), int(view.DType().Size())
	values := make([]float32, len(data)/size)
	for i := range values {
		values[i] = decode(data[i*size:])
	}
	return values
}
