// Package gomodule fetches data that is published as a Go module.
package gomodule

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// Download has the go command fetch a module@version, and returns its folder. An error has that command's own words.
func Download(ctx context.Context, module string) (dir string, err error) {
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", module)
	cmd.Dir = os.TempDir()      // away from any go.mod
	cmd.WaitDelay = time.Second // a git that it started may outlive it, and hold the pipes
	out, err := cmd.Output()
	var download struct{ Dir, Error string }
	decodeErr := json.Unmarshal(out, &download)
	if download.Error != "" {
		return "", errors.New(download.Error)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%w: %s", err, bytes.TrimSpace(exit.Stderr))
	}
	return download.Dir, cmp.Or(err, decodeErr)
}
