package mnist

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

var idxTypes = map[byte]array{
	0x08: {kind: 'u', size: 1}, 0x09: {kind: 'i', size: 1}, 0x0b: {kind: 'i', size: 2},
	0x0c: {kind: 'i', size: 4}, 0x0d: {kind: 'f', size: 4}, 0x0e: {kind: 'f', size: 8},
}

func readIDXHeader(r io.Reader) (array, error) {
	var magic [4]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return array{}, err
	}
	a, known := idxTypes[magic[2]]
	if magic[0] != 0 || magic[1] != 0 || !known || magic[3] < 1 || magic[3] > 4 {
		return array{}, errors.New("it does not start like an IDX file")
	}
	a.order = binary.BigEndian
	lengths := make([]uint32, magic[3])
	if err := binary.Read(r, a.order, lengths); err != nil {
		return array{}, err
	}
	for _, length := range lengths {
		a.shape = append(a.shape, int64(length))
	}
	return a, nil
}

// readIDX reads images, and their labels from another file unless labelPath is empty.
// Both headers are checked before any data is read.
func readIDX(in *input, labelPath string) (part, error) {
	images, err := readIDXHeader(in.contents)
	if err != nil {
		return part{}, err
	}
	count, _, _, err := images.imageShape()
	if err != nil {
		return part{}, err
	}
	var labels *array
	if labelPath != "" {
		if labels, err = readIDXLabels(labelPath, count); err != nil {
			return part{}, fmt.Errorf("its labels: %w", err)
		}
	}
	if err := images.readData(in.contents, in.capacity, in.capacity != in.size); err != nil {
		return part{}, err
	}
	return newPart(images, labels)
}

func readIDXLabels(path string, count int64) (*array, error) {
	var labels array
	return &labels, withInput(path, func(in *input) (err error) {
		if labels, err = readIDXHeader(in.contents); err != nil {
			return err
		}
		if err := labels.checkAsLabels(count); err != nil {
			return err
		}
		return labels.readData(in.contents, in.capacity, in.capacity != in.size)
	})
}
