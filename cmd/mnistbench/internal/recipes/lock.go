package recipes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lockFile is in a run's folder while the run lives. After a kill it stays, but holds no lock.
const lockFile = ".mnistbench.lock"

// lockFolder keeps other runs out of dir until unlock is called, or the process ends.
func lockFolder(dir string, notice func(string)) (unlock func(), err error) {
	path := filepath.Join(dir, lockFile)
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Op == "open" {
		return nil, fmt.Errorf("cannot write in %s: %w", dir, pathErr.Err)
	}
	switch {
	case err != nil:
		notice(fmt.Sprintf("%s is on a file system without locks (%v), so start no other run in it", dir, err))
	case !locked:
		return nil, fmt.Errorf("%s is in use by a run that is still going", dir)
	case !stillThere(lock):
		_ = lock.Unlock() // its last holder removed this file just before we locked it
		return lockFolder(dir, notice)
	}
	return func() {
		// Removing comes first, so that nobody locks a file that is about to go. Windows allows only the other order.
		removed := os.Remove(path) == nil
		_ = lock.Unlock()
		if !removed {
			_ = os.Remove(path)
		}
	}, nil
}

func stillThere(lock *flock.Flock) bool {
	held, err := lock.Stat()
	if err != nil {
		return true // it cannot be told
	}
	named, err := os.Stat(lock.Path())
	return err == nil && os.SameFile(held, named)
}
