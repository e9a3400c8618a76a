package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// checkExtension keeps swapped arguments from destroying a model.
func checkExtension(path string, extensions ...string) error {
	if !slices.Contains(extensions, extensionOf(path)) {
		return usagef("%s does not end in %s", path, strings.Join(extensions, " or "))
	}
	return nil
}

// checkReplaceable refuses a file that is there unless it is empty, or has the mark of this command's own near its
// start. Pictures and data have the same extensions, and are easily taken for where the input goes.
func checkReplaceable(path, mark string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil // writing will tell
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 64))
	if err == nil && len(start) > 0 && !bytes.Contains(start, []byte(mark)) {
		return notOurs(path)
	}
	return err
}

func notOurs(path string) error {
	return fmt.Errorf("the output would replace %s, which this command did not write: name another file", path)
}

// A fileEvent tells of a file of examples that has been written.
type fileEvent struct {
	Event      string   `json:"event"`
	File       string   `json:"file"`
	Data       string   `json:"data,omitempty"`
	Examples   int      `json:"examples"`
	Width      int      `json:"width,omitempty"`
	Steps      int      `json:"steps,omitempty"`
	ReconError *float64 `json:"recon_error,omitempty"`
}
