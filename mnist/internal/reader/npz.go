package reader

import (
	"archive/zip"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An npz is a zip file of NumPy arrays.
type npz struct {
	members []*zip.File
	size    int64
}

func openNPZ(in *input) (npz, error) {
	if in.compressed {
		return npz{}, errors.New("it is a zip or npz file inside gzip; run gunzip on it")
	}
	archive, err := zip.NewReader(in.file, in.size)
	if err != nil {
		return npz{}, fmt.Errorf("it is a truncated or damaged zip file (%w)", err)
	}
	z := npz{size: in.size}
	for _, member := range archive.File {
		if member.Name == "xl/workbook.xml" || member.Name == "content.xml" {
			return npz{}, errSpreadsheet
		}
		if strings.HasSuffix(strings.ToLower(member.Name), ".npy") && !strings.HasPrefix(member.Name, "__MACOSX") {
			z.members = append(z.members, member)
		}
	}
	if z.members == nil {
		return npz{}, errors.New("it is a zip file without NumPy arrays; unpack it")
	}
	return z, nil
}

// with offers a member's array, and puts its name on any error.
func (z npz) with(member *zip.File, read func(*array) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("array %q: %w", member.Name, Explain(err))
		}
	}()
	file, err := member.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	a, err := readNPYHeader(expanded(file, z.size))
	if err != nil {
		return err
	}
	return read(a)
}

// find returns the member whose name says that it has this content and part, and nothing else.
func (z npz) find(content content, parts ...part) *zip.File {
	i := slices.IndexFunc(z.members, func(member *zip.File) bool {
		n := parseName(member.Name)
		return n.stem == "" && n.content == content && slices.Contains(parts, n.part)
	})
	if i < 0 {
		return nil
	}
	return z.members[i]
}

// readNPZ reads arrays that are named for their roles, as in Keras's mnist.npz.
// Under any other names, one array is examples, and of two the vector is their labels.
func (r Reader) readNPZ(z npz) (train, test Part, err error) {
	trainInputs := z.find(inputs, training, unnamedPart)
	testInputs := z.find(inputs, testing)
	if trainInputs == nil && testInputs == nil {
		train, err = r.readUnnamed(z)
		return train, Part{}, err
	}
	if train, err = r.readMembers(z, trainInputs, z.find(labels, training, unnamedPart)); err != nil {
		return Part{}, Part{}, err
	}
	test, err = r.readMembers(z, testInputs, z.find(labels, testing))
	return train, test, err
}

func (r Reader) readUnnamed(z npz) (Part, error) {
	if len(z.members) > 2 {
		return Part{}, fmt.Errorf("its %d arrays are not named x_train, y_train, x_test and y_test, or x and y",
			len(z.members))
	}
	if len(z.members) == 1 {
		return r.readMembers(z, z.members[0], nil)
	}
	inputMember, labelMember := z.members[0], z.members[1]
	err := z.with(z.members[0], func(a *array) error {
		if len(a.shape) == 1 || len(a.shape) == 2 && a.shape[1] == 1 {
			inputMember, labelMember = labelMember, inputMember
		}
		return nil
	})
	if err != nil {
		return Part{}, err
	}
	return r.readMembers(z, inputMember, labelMember)
}

// readMembers takes nil for an array that is not there.
func (r Reader) readMembers(z npz, inputMember, labelMember *zip.File) (p Part, err error) {
	if inputMember == nil {
		return Part{}, nil
	}
	err = z.with(inputMember, func(a *array) (err error) {
		p, err = r.readExamples(a)
		return err
	})
	if err != nil || labelMember == nil {
		return p, err
	}
	err = z.with(labelMember, func(a *array) (err error) {
		p.Labels, err = a.readLabels(p.Len(), false)
		return err
	})
	return p, err
}
