package mnist

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/quern/quern/kernels"
)

// must unwraps a result whose error would be a fault of the test's own setup.
func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// sample is some 8×8 images with the labels 0 to 2. Each has an empty margin, and a pixel of 255.
func sample(count int) Images {
	im := Images{Width: 8, Height: 8, Pixels: make([]byte, 64*count)}
	for i := range count {
		im.Labels = append(im.Labels, i%3)
		for at := range 64 {
			if !im.isOnEdge(at) {
				im.Pixels[64*i+at] = byte((i + 1) * (at*at + count) * 7)
			}
		}
		im.Pixels[64*i+9] = 255
	}
	return im
}

// mapped returns the images' pixels after a change.
func mapped[V any](im Images, change func(pixel byte) V) (values []V) {
	for _, pixel := range im.Pixels {
		values = append(values, change(pixel))
	}
	return values
}

func littleEndian[V any](values []V) []byte {
	return must(binary.Append(nil, binary.LittleEndian, values))
}

// inputsOf returns what a network gets.
func inputsOf(im Images) []float32 {
	rows := kernels.NewMatrix[float32](im.Len(), im.Width*im.Height)
	Scaled{im, 255}.Fill(rows, countTo(im.Len()))
	var inputs []float32
	for i := range rows.Rows {
		inputs = append(inputs, rows.Row(i)...)
	}
	return inputs
}

func isNear(got, want []float32, tolerance float32) bool {
	return slices.EqualFunc(got, want, func(a, b float32) bool { return max(a-b, b-a) <= tolerance })
}

// isLike reports whether a network gets from got what it does from the bytes of want, with the same shape and labels.
func isLike(got, want Images) bool {
	return got.Width == want.Width && got.Height == want.Height && slices.Equal(got.Labels, want.Labels) &&
		isNear(inputsOf(got), mapped(want, func(pixel byte) float32 { return float32(pixel) / 255 }), 5e-4)
}

// A diary collects notices.
type diary struct{ text string }

func (d *diary) add(message string) { d.text += message + "\n" }

// loadText loads one CSV file.
func loadText(t *testing.T, l Loader, text string) (*Set, error) {
	return l.Load(t.Context(), files{"data.csv": text}.write(t))
}

func idx(kind byte, data []byte, shape ...uint32) string {
	return string(append(must(binary.Append([]byte{0, 0, kind, byte(len(shape))}, binary.BigEndian, shape)), data...))
}

func idxImages(im Images) string { return idx(8, im.Pixels, uint32(im.Len()), 8, 8) }

func labelBytes(im Images, columns, size int) []byte {
	data := make([]byte, im.Len()*columns*size)
	for i, label := range im.Labels {
		data[i*columns*size+size-1] = byte(label)
	}
	return data
}

func idxLabels(im Images) string { return idx(8, labelBytes(im, 1, 1), uint32(im.Len())) }

func gzipped(contents string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(io.WriteString(w, contents))
	must(0, w.Close())
	return b.String()
}

func npyFile(kind, shape string, data []byte) string {
	return npyWithHeader(fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", kind, shape), data)
}

func npyWithHeader(header string, data []byte) string {
	length := binary.LittleEndian.AppendUint16(nil, uint16(len(header)))
	return "\x93NUMPY\x01\x00" + string(length) + header + string(data)
}

func zipped(members files) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for name, contents := range members {
		must(io.WriteString(must(w.Create(name)), contents))
	}
	must(0, w.Close())
	return b.String()
}

// csvRows lays each image out by a format whose arguments are the label, the pixels and the row's number.
func csvRows(im Images, format string, pixel func(byte) string) string {
	var text strings.Builder
	for i, label := range im.Labels {
		var cells []string
		for _, value := range im.Image(i) {
			cells = append(cells, pixel(value))
		}
		fmt.Fprintf(&text, format, label, strings.Join(cells, ","), i)
	}
	return text.String()
}

func whole(pixel byte) string    { return strconv.Itoa(int(pixel)) }
func fraction(pixel byte) string { return fmt.Sprintf("%.4f", float64(pixel)/255) }

func plainCSV(im Images) string { return csvRows(im, "%[1]d,%[2]s\n", whole) }

func headings(name func(i int) string) string {
	names := make([]string, 64)
	for i := range names {
		names[i] = name(i)
	}
	return strings.Join(names, ",")
}

var pixelHeadings = headings(func(i int) string { return fmt.Sprint("pixel", i) })

// files are contents by path.
type files map[string]string

func (f files) write(t testing.TB) (dir string) {
	dir = t.TempDir()
	for name, contents := range f {
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		must(0, os.WriteFile(path, []byte(contents), 0o666))
	}
	return dir
}

func (f files) with(more files) files {
	for name, contents := range more {
		f[name] = contents
	}
	return f
}

// idxSet is the four files of sample(6) and sample(3), each under a new name and in a new form.
func idxSet(name, form func(string) string) files {
	f := files{}
	train, test := sample(6), sample(3)
	for i, contents := range []string{idxImages(train), idxLabels(train), idxImages(test), idxLabels(test)} {
		f[name(fileNames[i])] = form(contents)
	}
	return f
}

func same(s string) string { return s }

func wantError(t *testing.T, err error, want ...string) {
	t.Helper()
	for _, part := range want {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}
