package reader

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

var idxTypes = map[byte]element{
	0x08: {'u', 1, true}, 0x09: {'i', 1, true}, 0x0b: {'i', 2, true},
	0x0c: {'i', 4, true}, 0x0d: {'f', 4, true}, 0x0e: {'f', 8, true},
}

func readIDXHeader(s stream) (*array, error) {
	var magic [4]byte
	if _, err := io.ReadFull(s, magic[:]); err != nil {
		return nil, err
	}
	kind, known := idxTypes[magic[2]]
	if magic[0] != 0 || magic[1] != 0 || !known || magic[3] < 1 || magic[3] > 4 {
		return nil, errors.New("it does not start like an IDX file")
	}
	lengths := make([]uint32, magic[3])
	if err := binary.Read(s, binary.BigEndian, lengths); err != nil {
		return nil, err
	}
	a := &array{element: kind, data: s}
	for _, length := range lengths {
		a.shape = append(a.shape, int64(length))
	}
	return a, nil
}

// FromIDX returns the contents of two sound IDX files of bytes, without copying the images.
func FromIDX(images, labels []byte) (Part, error) {
	header := func(file []byte) (*array, error) {
		return readIDXHeader(stream{Reader: bufio.NewReader(bytes.NewReader(file)), capacity: int64(len(file))})
	}
	imageArray, imageErr := header(images)
	labelArray, labelErr := header(labels)
	if err := errors.Join(imageErr, labelErr); err != nil {
		return Part{}, err
	}
	g, err := imageArray.geometry()
	if err != nil {
		return Part{}, err
	}
	p := Part{Width: g.width, Height: g.height, Shaped: true}
	p.Bytes = images[len(images)-g.count*g.stride():]
	p.Labels, err = labelArray.readLabels(g.count, true)
	return p, err
}
