package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContents(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestTheFolderIsSyncedAfterTheRename(t *testing.T) {
	defer func(usual func(string) error) { syncFolder = usual }(syncFolder)
	path := filepath.Join(t.TempDir(), "file")
	failure := errors.New("the disk failed")
	syncFolder = func(dir string) error {
		wantContents(t, filepath.Join(dir, "file"), "new")
		return failure
	}
	if err := Write(path, []byte("new")); !errors.Is(err, failure) {
		t.Errorf("got the error %v, want the sync's", err)
	}
}

// Windows refuses to replace a file that is open.
func TestAReaderOnlyDelaysTheWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	check(t, Write(path, []byte("old")))
	reader, err := os.Open(path)
	check(t, err)
	closed := make(chan error, 1)
	time.AfterFunc(100*time.Millisecond, func() { closed <- reader.Close() })
	check(t, errors.Join(Write(path, []byte("new")), <-closed))
	wantContents(t, path, "new")
}

func TestSweepTakesOnlyItsOwn(t *testing.T) {
	dir := t.TempDir()
	others := []string{".model.notes.partial", ".movie.1.partial", "model.1.partial"}
	for _, name := range others {
		check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	_, err := writeTemporary(dir, "model", func(io.Writer) error { return nil }, nil)
	check(t, errors.Join(err, Sweep(filepath.Join(dir, "model"))))
	entries, err := os.ReadDir(dir)
	isNamed := func(e os.DirEntry, name string) bool { return e.Name() == name }
	if err != nil || !slices.EqualFunc(entries, others, isNamed) {
		t.Errorf("%v are left (%v), want %v", entries, err, others)
	}
}

func TestAStreamThatFailsLeavesOnlyTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	check(t, Write(path, []byte("old")))
	failure := errors.New("interrupted")
	err := Stream(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "half of the new")
		return errors.Join(err, failure)
	})
	if !errors.Is(err, failure) {
		t.Errorf("got the error %v, want the stream's", err)
	}
	wantContents(t, path, "old")
	if entries, err := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v (%v)", entries, err)
	}
}
