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
	"strconv"
	"strings"
	"testing"
)

// must unwraps a result whose error would be a fault of the test's own setup.
func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// sample is a few 4×4 images with the labels 0 to 2. The first has no pixel above 1, as if the data were scaled.
func sample(count int) Images {
	im := Images{Width: 4, Height: 4}
	for i := range count {
		im.Labels = append(im.Labels, i%3)
		for at := range 16 {
			im.Pixels = append(im.Pixels, byte(at%2+i*(at*at+count)*7))
		}
	}
	return im
}

func idx(kind byte, data []byte, shape ...uint32) string {
	return string(append(must(binary.Append([]byte{0, 0, kind, byte(len(shape))}, binary.BigEndian, shape)), data...))
}

func idxImages(im Images) string { return idx(8, im.Pixels, uint32(im.Len()), 4, 4) }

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
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", kind, shape)
	return "\x93NUMPY\x01\x00" + string(binary.LittleEndian.AppendUint16(nil, uint16(len(header)))) + header + string(data)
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
	names := make([]string, 16)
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
	for i, contents := range []string{idxImages(sample(6)), idxLabels(sample(6)), idxImages(sample(3)), idxLabels(sample(3))} {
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
