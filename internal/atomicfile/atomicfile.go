// Package atomicfile replaces files so that a crash or a full disk leaves the old contents whole.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"

	"github.com/rogpeppe/go-internal/robustio"
)

// Write makes data the contents of path, all at once. Like [os.WriteFile] it follows a symbolic link,
// keeps an existing file's permissions, and gives a new one those that the umask allows.
func Write(path string, data []byte) error {
	return Stream(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Stream is [Write] for the contents that fill writes. If that fails, the old ones stay.
func Stream(path string, fill func(io.Writer) error) error {
	if err := replace(path, fill); err != nil {
		// The temporary file's name would only confuse.
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
			err = linkErr.Err
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replace(path string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if old != nil && !old.Mode().IsRegular() {
		return writeInPlace(path, fill) // a device or a pipe must stay one
	}
	dir, name, err := destination(path)
	if err != nil {
		return err
	}
	temporary, err := writeTemporary(dir, name, fill, old)
	if err != nil {
		return err
	}
	// This tries again while Windows refuses, as it does when a virus scanner has the file open.
	if err := robustio.Rename(temporary, filepath.Join(dir, name)); err != nil {
		_ = os.Remove(temporary) // the first failure is the one to report
		return err
	}
	return syncFolder(dir)
}

func writeInPlace(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(fill(file), file.Close())
}

// destination follows symbolic links to the file that path stands for, which need not exist.
func destination(path string) (dir, name string, err error) {
	const mostLinks = 40
	for range mostLinks {
		dir, name = filepath.Split(path)
		if dir, err = filepath.EvalSymlinks(cmp.Or(dir, ".")); err != nil {
			return "", "", err
		}
		target, err := os.Readlink(filepath.Join(dir, name))
		if err != nil {
			return dir, name, nil // it is no link
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target // Join would cancel a link against a ".." after it
		}
	}
	return "", "", errors.New("too many symbolic links")
}

// writeTemporary returns the path of a new file beside name. old describes what that will replace, if anything.
func writeTemporary(dir, name string, fill func(io.Writer) error, old fs.FileInfo) (string, error) {
	path := filepath.Join(dir, fmt.Sprintf(".%s.%d.partial", name, rand.Uint64()))
	permissions := fs.FileMode(0o666)
	if old != nil {
		permissions = old.Mode().Perm()
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, permissions)
	if err != nil {
		return "", err
	}
	if old != nil {
		_ = file.Chmod(permissions) // this undoes the umask, on file systems that have permissions
	}
	err = fill(file)
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(path) // the first failure is the one to report
		return "", err
	}
	return path, nil
}

// syncFolder makes a rename outlast a power cut, wherever a folder can be opened and synced. Tests replace it.
var syncFolder = func(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(dir)
	if err == nil {
		err = cmp.Or(folder.Sync(), folder.Close())
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}

// Sweep removes what writes to path left behind when their process was killed. None may be under way.
func Sweep(path string) error {
	dir, name, err := destination(path)
	if err != nil {
		return err
	}
	leftover := regexp.MustCompile(`^\.` + regexp.QuoteMeta(name) + `\.\d+\.partial$`)
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if leftover.MatchString(entry.Name()) {
			err = cmp.Or(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
