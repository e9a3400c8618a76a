package reader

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
	// glance is how much of a file decides its format.
	glance = 64 << 10
)

var (
	errBomb      = fmt.Errorf("it expands to more than %d times its size, like a compression bomb", maxExpansion)
	errTruncated = errors.New("it is truncated, as by an unfinished download")
)

// Explain words the end of a file that comes too soon.
func Explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errTruncated
	}
	return err
}

// A stream is the contents of a file, or of a member of an archive.
type stream struct {
	*bufio.Reader
	capacity   int64 // the most bytes that it can hold
	compressed bool
}

// Unwrap decompresses r, which has size bytes, if it is gzipped. It refuses the formats that are known and not read.
func Unwrap(r io.Reader, size int64) (io.Reader, error) { return unwrap(r, size) }

func unwrap(r io.Reader, size int64) (stream, error) {
	s := stream{Reader: bufio.NewReaderSize(r, glance), capacity: size}
	if start, _ := s.Peek(len(gzipMagic)); string(start) == gzipMagic {
		unzipped, err := gzip.NewReader(s.Reader)
		if err != nil {
			return stream{}, Explain(err)
		}
		s = expanded(unzipped, size)
	}
	start, err := s.Peek(glance)
	if err != nil && !errors.Is(err, io.EOF) {
		return stream{}, Explain(err)
	}
	if len(start) == 0 {
		return stream{}, errors.New("it is empty")
	}
	return s, checkFormat(start)
}

// expanded bounds what comes out of a compressed file of the given size.
func expanded(r io.Reader, size int64) stream {
	capacity := min(max(size*maxExpansion, smallFile), maxFile)
	return stream{
		Reader:     bufio.NewReaderSize(&boundedReader{r, capacity}, glance),
		capacity:   capacity,
		compressed: true,
	}
}

type boundedReader struct {
	io.Reader
	left int64
}

func (b *boundedReader) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.left -= int64(n)
	if b.left < 0 {
		return 0, errBomb
	}
	return n, err
}

type format uint8

const (
	formatText format = iota
	formatIDX
	formatNPY
	formatNPZ
)

// An input is an open data file. Its first bytes, not its name, decide its format.
type input struct {
	stream
	file   *os.File
	size   int64
	format format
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
		return fmt.Errorf("%s: %w", path, Explain(err))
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
	if in.stream, err = unwrap(file, in.size); err != nil {
		return nil, err
	}
	start, _ := in.Peek(len(npyMagic))
	switch {
	case bytes.HasPrefix(start, []byte{0, 0}):
		in.format = formatIDX
	case string(start) == npyMagic:
		in.format = formatNPY
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		in.format = formatNPZ
	}
	return in, nil
}

// expect returns about how many values the file has, from how many it has given so far. It errs on the high side.
func (in *input) expect(values int) int {
	const unsure = 16 * glance // until then, too much of what was read is still in the buffers
	read, err := in.file.Seek(0, io.SeekCurrent)
	if err != nil || read < unsure {
		return int(min(2*int64(values), maxBytes+maxBytes/8))
	}
	return int(min(1.5*float64(values)*float64(max(in.size, read))/float64(read), maxBytes+maxBytes/8))
}
