//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Lstat(path)
	check(t, err)
	if got := info.Mode(); got != want && got.Type() != want {
		t.Errorf("%s has the mode %v, want %v", path, got, want)
	}
}

func TestPermissions(t *testing.T) {
	defer unix.Umask(unix.Umask(0))
	for umask, want := range map[int]fs.FileMode{0o077: 0o600, 0o002: 0o664} {
		unix.Umask(umask)
		path := filepath.Join(t.TempDir(), "file")
		check(t, Write(path, nil))
		wantMode(t, path, want)
		check(t, os.Chmod(path, 0o640))
		check(t, Write(path, nil))
		wantMode(t, path, 0o640)
	}
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.MkdirAll("store/deep", 0o777))
	// The first link's ".." counts from where its folder really is.
	for link, target := range map[string]string{
		"door":             "store/deep",
		"store/deep/first": "../second",
		"store/second":     "file",
		"loop":             "loop",
	} {
		check(t, os.Symlink(target, link))
	}
	for _, contents := range []string{"the target is new", "the target is there"} {
		check(t, Write("door/first", []byte(contents)))
		wantContents(t, "store/file", contents)
		wantMode(t, "door/first", fs.ModeSymlink)
	}
	if Write("loop", nil) == nil {
		t.Error("a link to itself was written")
	}
}

func TestAPipeStaysOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	check(t, unix.Mkfifo(path, 0o666))
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	check(t, err)
	defer file.Close()
	check(t, Write(path, []byte("x")))
	wantMode(t, path, fs.ModeNamedPipe)
}
