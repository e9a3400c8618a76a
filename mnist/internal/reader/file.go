package reader

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// readFile reads a file of examples. If it has no labels of its own, they come from labelPath, unless that is empty.
// An npz file may bring a second part.
func (r Reader) readFile(path, labelPath string) (first, second Part, err error) {
	r.labelsApart = labelPath != ""
	err = withInput(path, func(in *input) (err error) {
		first, second, err = r.readInput(in, parseName(path).family == idxFamily)
		if err != nil || !r.labelsApart || first.Labels != nil {
			return err
		}
		if first.Labels, err = readLabelFile(labelPath, first.Len()); err != nil {
			return fmt.Errorf("its labels: %w", err)
		}
		return nil
	})
	if err == nil && strings.HasPrefix(strings.ToLower(filepath.Base(path)), "emnist") {
		first.transpose()
		second.transpose()
	}
	return first, second, err
}

// readInput reads a file by its format. One that is named like IDX is never taken for text.
func (r Reader) readInput(in *input, namedIDX bool) (first, second Part, err error) {
	if in.format == formatText && !namedIDX {
		first, err = r.readTable(in)
		return first, Part{}, err
	}
	if r.Label != "" && r.Label != None {
		r.notifyf("--label is for CSV files, and changes nothing in %s", in.file.Name())
	}
	if in.format == formatNPZ {
		z, err := openNPZ(in)
		if err != nil {
			return Part{}, Part{}, err
		}
		return r.readNPZ(z)
	}
	a, err := in.header()
	if err != nil {
		return Part{}, Part{}, err
	}
	first, err = r.readExamples(a)
	return first, Part{}, err
}

func (in *input) header() (*array, error) {
	if in.format == formatNPY {
		return readNPYHeader(in.stream)
	}
	return readIDXHeader(in.stream)
}

func readLabelFile(path string, count int) (labels []string, err error) {
	err = withInput(path, func(in *input) (err error) {
		read := func(a *array) (err error) {
			labels, err = a.readLabels(count, in.format == formatIDX)
			return err
		}
		switch {
		case in.format == formatText && parseName(path).family != idxFamily:
			labels, err = readLabelColumn(in, count)
			return err
		case in.format == formatNPZ:
			return withOnlyArray(in, read)
		}
		a, err := in.header()
		if err != nil {
			return err
		}
		return read(a)
	})
	return labels, err
}

func withOnlyArray(in *input, read func(*array) error) error {
	z, err := openNPZ(in)
	if err != nil {
		return err
	}
	if len(z.members) > 1 {
		return errors.New("it has several arrays, where one of labels is expected")
	}
	return z.with(z.members[0], read)
}

// transpose turns EMNIST's images, which are stored column after column.
func (p *Part) transpose() {
	if side := Side(p.Width); p.Height == 1 && side > 0 {
		p.Width, p.Height = side, side
		p.Shaped = true
	}
	if p.Len() > 0 && p.Height > 1 {
		p.Width, p.Height = p.Height, p.Width
		p.rearrange(p.Width*p.Height, fortranPositions([]int64{int64(p.Height), int64(p.Width)}))
	}
}
