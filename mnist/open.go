package mnist

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	// maxExpansion is far beyond how well images compress, and far below a gzip bomb.
	maxExpansion = 200
	// smallFile is what any compressed file may expand to.
	smallFile = 16 << 20
	maxFile   = 4 << 30
	// lookAhead is enough to hold the first rows of a CSV file.
	lookAhead = 4 << 20
)

var errBomb = fmt.Errorf("it expands to more than %d times its size, like a compression bomb", maxExpansion)

type format uint8

const (
	formatCSV format = iota
	formatIDX
	formatNPZ
)

// impostors are files that get saved under a data set's name.
var impostors = []struct{ start, what string }{
	{"<", "an HTML or XML page, probably a server's error message; download it again"},
	{"version https://git-lfs", "a Git LFS pointer, not the data; run git lfs pull"},
	{"\x80", "a Python pickle, which can run code and is never opened; use the IDX, npz or CSV form"},
	{"\x93NUMPY", "a single NumPy array; save images and labels together with numpy.savez"},
	{"\x89PNG", "a picture, not a data set"},
	{"\xff\xd8", "a picture, not a data set"},
}

// unwrap decompresses r if it is gzipped, and returns the most bytes that it can hold.
// It refuses the known impostors.
func unwrap(r io.Reader, size int64) (contents *bufio.Reader, capacity int64, err error) {
	contents, capacity = bufio.NewReaderSize(r, lookAhead), size
	if start, _ := contents.Peek(2); string(start) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(contents)
		if err != nil {
			return nil, 0, explain(err)
		}
		capacity = expansionLimit(size)
		contents = bufio.NewReaderSize(&boundedReader{unzipped, capacity}, lookAhead)
	}
	start, err := contents.Peek(64)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, 0, explain(err)
	}
	if len(start) == 0 {
		return nil, 0, errors.New("it is empty")
	}
	start = bytes.TrimLeft(bytes.TrimPrefix(start, []byte("\ufeff")), " \t\r\n")
	for _, impostor := range impostors {
		if bytes.HasPrefix(start, []byte(impostor.start)) {
			return nil, 0, errors.New("it is " + impostor.what)
		}
	}
	return contents, capacity, nil
}

func expansionLimit(size int64) int64 { return min(max(size*maxExpansion, smallFile), maxFile) }

type boundedReader struct {
	io.Reader
	left int64
}

func (b *boundedReader) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.left -= int64(n); b.left < 0 {
		return 0, errBomb
	}
	return n, err
}

var errTruncated = errors.New("it is truncated, as by an unfinished download")

func explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errTruncated
	}
	return err
}

// An input is an open data file. Its first bytes, not its name, decide its format.
type input struct {
	file     *os.File
	size     int64
	contents *bufio.Reader
	capacity int64
	format   format
}

// withInput opens a file for read, and puts its name on any error.
func withInput(path string, read func(*input) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	in, err := newInput(file)
	if err == nil {
		err = read(in)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, explain(err))
	}
	return nil
}

func newInput(file *os.File) (*input, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	in := &input{file: file, size: info.Size()}
	if in.size > maxFile {
		return nil, errors.New("it is larger than the limit of 4 GiB")
	}
	if in.contents, in.capacity, err = unwrap(file, in.size); err != nil {
		return nil, err
	}
	switch start, _ := in.contents.Peek(4); {
	case bytes.HasPrefix(start, []byte{0, 0}):
		in.format = formatIDX
	case string(start) == "PK\x03\x04":
		in.format = formatNPZ
	}
	return in, nil
}
