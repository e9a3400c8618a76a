package mnist

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// readNPZ reads arrays named as in Keras's mnist.npz, in any case, or a single part named x and y.
func readNPZ(r io.ReaderAt, size int64) (train, test part, err error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return part{}, part{}, fmt.Errorf("it is a truncated or damaged zip file (%w)", err)
	}
	find := func(names ...string) *zip.File {
		i := slices.IndexFunc(archive.File, func(f *zip.File) bool {
			return slices.Contains(names, strings.TrimSuffix(strings.ToLower(f.Name), ".npy"))
		})
		if i < 0 {
			return nil
		}
		return archive.File[i]
	}
	if train, err = readNPZPart(find("x_train", "x"), find("y_train", "y"), size); err != nil {
		return part{}, part{}, err
	}
	if test, err = readNPZPart(find("x_test"), find("y_test"), size); err == nil && train.Len()+test.Len() == 0 {
		err = errors.New("it is a zip file without the arrays x_train, y_train, x_test and y_test; if it holds other files, unpack it")
	}
	return train, test, err
}

func readNPZPart(imageFile, labelFile *zip.File, archiveSize int64) (part, error) {
	if imageFile == nil {
		return part{}, nil
	}
	var count int64
	images, err := readNPY(imageFile, archiveSize, func(a *array) (err error) {
		count, _, _, err = a.imageShape()
		return err
	})
	if err != nil {
		return part{}, err
	}
	var labels *array
	if labelFile != nil {
		if labels, err = readNPY(labelFile, archiveSize, func(a *array) error { return a.checkAsLabels(count) }); err != nil {
			return part{}, err
		}
	}
	return newPart(*images, labels)
}

func readNPY(file *zip.File, archiveSize int64, checkShape func(*array) error) (a *array, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("array %q: %w", file.Name, explain(err))
		}
	}()
	member, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer member.Close()
	r := bufio.NewReader(member)
	if a, err = readNPYHeader(r); err != nil {
		return nil, err
	}
	if err := checkShape(a); err != nil {
		return nil, err
	}
	return a, a.readData(r, expansionLimit(archiveSize), true)
}

var npyType = regexp.MustCompile(`^[<>|=]([ui][1248]|f[48]|b1)$`)

func readNPYHeader(r *bufio.Reader) (a *array, err error) {
	// npyio allocates whatever a version 2 header claims, and panics on a malformed one.
	if start, _ := r.Peek(7); string(start) != "\x93NUMPY\x01" {
		return nil, errors.New("it is not in NumPy's format 1.0")
	}
	defer func() {
		if recover() != nil {
			a, err = nil, errors.New("its header is damaged")
		}
	}()
	file, err := npy.NewReader(r)
	if err != nil {
		return nil, err
	}
	header := file.Header.Descr
	if header.Type = strings.Trim(header.Type, "'"); !npyType.MatchString(header.Type) {
		return nil, fmt.Errorf("its type %q is not plain numbers", header.Type)
	}
	if header.Fortran {
		return nil, errors.New("it is in Fortran order; save numpy.ascontiguousarray of it")
	}
	a = &array{kind: strings.Replace(header.Type, "b", "u", 1)[1], size: int(header.Type[2] - '0'), order: binary.LittleEndian}
	if header.Type[0] == '>' {
		a.order = binary.BigEndian
	}
	for _, length := range header.Shape {
		a.shape = append(a.shape, int64(length))
	}
	return a, nil
}
