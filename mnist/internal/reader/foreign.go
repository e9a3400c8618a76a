package reader

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
)

const (
	gzipMagic = "\x1f\x8b"
	// instead ends the refusal of a format that holds data.
	instead = ", which is not read; save the data as CSV, npz, npy or IDX"
	unpack  = ", and only gzip is unpacked here; unpack it first"

	errorPage = "an HTML page, probably a server's error message; download it again"
)

var errSpreadsheet = errors.New("it is a spreadsheet" + instead)

// foreignFormats are known by their first bytes. Some get saved under a data set's name.
var foreignFormats = []struct{ start, what string }{
	{"<!", errorPage},
	{"<?xml", "XML, perhaps a server's error message; download it again, or save the data as CSV"},
	{"version https://git-lfs", "a Git LFS pointer, not the data; run git lfs pull"},
	{"\x80", "a Python pickle, which can run code and is never opened; use the IDX, npz or CSV form"},
	{"\x89PNG", "a picture, not a data set"},
	{"\xff\xd8", "a picture, not a data set"},
	{gzipMagic, "gzipped twice, and IDX, npy and CSV are read plain or gzipped once; run gunzip on it"},
	{"BZh91AY", "compressed with bzip2" + unpack},
	{"\xfd7zXZ", "compressed with xz" + unpack},
	{"\x28\xb5\x2f\xfd", "compressed with Zstandard" + unpack},
	{"7z\xbc\xaf", "a 7-Zip archive" + unpack},
	{"MATLAB ", "a MATLAB .mat file" + instead},
	{"PAR1\x15", "a Parquet file" + instead},
	{"ARROW1\x00", "an Arrow or Feather file" + instead},
	{"\x89HDF", "an HDF5 file" + instead},
	{"SQLite format", "an SQLite database" + instead},
	{"\xd0\xcf\x11\xe0", "an Excel workbook" + instead},
}

// foreignTexts are known by their first lines.
var foreignTexts = []struct {
	lines *regexp.Regexp
	what  string
}{
	{regexp.MustCompile(`(?i)\A<(html|head|body|h1|title|error)\b`), errorPage},
	{regexp.MustCompile(`(?i)\A(%.*\s+)*@relation\s`), "an ARFF file" + instead},
	{regexp.MustCompile(`\A(#.*\s+)*[-+\d.]+\s+(qid:\d+\s+)?\d+:[-+\d.]`), "a libsvm (svmlight) file" + instead},
	{regexp.MustCompile(`\A(\{\s*"|\[\s*[\[{])`), "JSON" + instead},
}

// checkFormat refuses a file that starts like one in a format that is not read.
func checkFormat(start []byte) error {
	const (
		tarMagic   = "ustar"
		tarMagicAt = 257
	)
	if bytes.IndexByte(start, 0) >= 0 && bytes.HasPrefix(start[min(tarMagicAt, len(start)):], []byte(tarMagic)) {
		return errors.New("it is a tar archive" + unpack)
	}
	text := strings.TrimLeft(strings.TrimPrefix(string(start), "\ufeff"), " \t\r\n")
	for _, f := range foreignFormats {
		if strings.HasPrefix(text, f.start) {
			return errors.New("it is " + f.what)
		}
	}
	for _, f := range foreignTexts {
		if f.lines.MatchString(text) {
			return errors.New("it is " + f.what)
		}
	}
	return nil
}
