package tensorfile_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/quern/quern/internal/tensorfile"
)

func Example() {
	path := filepath.Join(os.TempDir(), fmt.Sprint("tensorfile-", os.Getpid()))
	file := tensorfile.New("sample", map[string]string{"unit": "metres"})
	file.Vectors["lengths"] = []float32{1.5, 2}
	writeErr := file.Write(path)
	read, readErr := tensorfile.Read(path)
	fmt.Println(read.Kind, read.Vectors, read.Meta, errors.Join(writeErr, readErr, os.Remove(path)))
	// Output: sample map[lengths:[1.5 2]] map[unit:metres] <nil>
}
