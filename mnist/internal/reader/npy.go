package reader

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

const (
	npyMagic = "\x93NUMPY"
	// longestNPYHeader is as much as version 1 can have. Only records, which are not read, need more.
	longestNPYHeader = 1 << 16
)

// The header is a Python dictionary. Python 2 may put u before a string, and L after a number.
var (
	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*u?(?:['"]([^'"]*)['"]|\[)`)
	npyOrder   = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	npyElement = regexp.MustCompile(`^([<>|=])([ui][1248]|f[248]|b1|[SU][1-9]\d{0,5})$`)

	errNPYHeader = errors.New("its header is damaged")
)

func readNPYHeader(s stream) (*array, error) {
	header, err := readNPYDictionary(s)
	if err != nil {
		return nil, err
	}
	kind := npyType.FindStringSubmatch(header)
	order := npyOrder.FindStringSubmatch(header)
	shape := npyShape.FindStringSubmatch(header)
	if kind == nil || order == nil || shape == nil {
		return nil, errNPYHeader
	}
	a := &array{fortran: order[1] == "True", data: s}
	if a.element, err = parseElement(kind[1]); err != nil {
		return nil, err
	}
	for _, digits := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		length, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return nil, errNPYHeader
		}
		a.shape = append(a.shape, length)
	}
	return a, nil
}

func readNPYDictionary(r io.Reader) (string, error) {
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return "", err
	}
	version := start[len(npyMagic)]
	if string(start[:len(npyMagic)]) != npyMagic || version < 1 || version > 3 {
		return "", errors.New("it is not in NumPy's format 1, 2 or 3")
	}
	var size [4]byte
	if _, err := io.ReadFull(r, size[:min(2*version, 4)]); err != nil {
		return "", err
	}
	length := binary.LittleEndian.Uint32(size[:])
	if length > longestNPYHeader {
		return "", errNPYHeader
	}
	header := make([]byte, length)
	_, err := io.ReadFull(r, header)
	return string(header), err
}

func parseElement(text string) (element, error) {
	match := npyElement.FindStringSubmatch(text)
	switch {
	case text == "":
		return element{}, errors.New("it holds records, not plain numbers; " +
			"save the inputs and the labels as two arrays")
	case strings.Contains(text, "O"):
		return element{}, errors.New("it holds pickled objects, not plain numbers or words; " +
			"save it with astype(float) or astype(str)")
	case match == nil:
		return element{}, fmt.Errorf("its type %.20q is not plain numbers or words", text)
	}
	size, err := strconv.Atoi(match[2][1:])
	e := element{kind: match[2][0], size: size, bigEndian: match[1] == ">"}
	switch e.kind {
	case 'b':
		e.kind = 'u'
	case 'U':
		e.size *= 4
	}
	return e, err
}
