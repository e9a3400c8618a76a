package atomicfile_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/quern/quern/internal/atomicfile"
)

func ExampleWrite() {
	path := filepath.Join(os.TempDir(), fmt.Sprint("atomicfile-", os.Getpid()))
	writeErr := errors.Join(atomicfile.Write(path, []byte("old")), atomicfile.Write(path, []byte("new")))
	contents, readErr := os.ReadFile(path)
	fmt.Println(string(contents), errors.Join(writeErr, readErr, os.Remove(path)))
	// Output: new <nil>
}
