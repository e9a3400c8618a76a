// Package layout holds the tests of which package may import which.
package layout

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/quern/quern"
	root   = "../.."
)

// dependOnSources lists every folder of the module. The cache of test results sees
// what a test opens, but not what go list does, and would otherwise keep an old pass.
func dependOnSources(t *testing.T) {
	t.Helper()
	err := filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// list runs go list at the root of the module, without cgo, and returns its lines.
func list(t *testing.T, format string, args ...string) []string {
	t.Helper()
	dependOnSources(t)
	cmd := exec.Command("go", append([]string{"list", "-f", format}, args...)...)
	cmd.Dir = root
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v", cmd, err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

// go mod tidy records the modules of every package that a program imports, and of those packages' tests.
func TestImportersGetFewModules(t *testing.T) {
	forKernels := []string{"github.com/klauspost/cpuid/v2", module, "golang.org/x/sys"}
	for imported, allowed := range map[string][]string{
		"./kernels":             forKernels,
		"./kernels/gonumblas":   append(forKernels, "gonum.org/v1/gonum"),
		"./kernels/gonumlapack": append(forKernels, "gonum.org/v1/gonum"),
	} {
		linked := list(t, "{{if .Module}}{{.ImportPath}}{{end}}", "-deps", imported)
		withTests := append([]string{"-deps", "-test"}, linked...)
		modules := list(t, "{{with .Module}}{{.Path}}{{end}}", withTests...)
		slices.Sort(modules)
		modules = slices.Compact(modules)
		if !slices.Equal(modules, allowed) {
			t.Errorf("an importer of %s gets %v, want %v", imported, modules, allowed)
		}
	}
}

// layers lists folders from the bottom up. A package belongs to the longest one that holds it.
var layers = [][]string{
	{"internal"},
	{"kernels/internal"},
	{"kernels"},
	{"kernels/internal/linalg"},
	{"kernels/internal/linalg/schur", "kernels/internal/linalg/spectral", "kernels/internal/gonumargs"},
	{"kernels/gonumlapack"},
	{"kernels/gonumblas", "kernels/openblas"},
	{"internal/course", "internal/inputs", "internal/weights", "internal/tensorfile"},
	{"mlp"},
	{"rbm"},
	{"mnist"},
	{"bench", "internal/mnisttest"},
	{"cmd", "examples"},
}

func placeOf(importPath string) (folder string, layer int) {
	for i, folders := range layers {
		for _, f := range folders {
			if strings.HasPrefix(importPath+"/", module+"/"+f+"/") && len(f) > len(folder) {
				folder, layer = f, i
			}
		}
	}
	return folder, layer
}

func TestImportsRunDownwards(t *testing.T) {
	for _, line := range list(t, `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := strings.Fields(line)
		folder, layer := placeOf(paths[0])
		if folder == "" {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			importedFolder, importedLayer := placeOf(imported)
			dataOnModel := folder == "mnist" && (importedFolder == "mlp" || importedFolder == "rbm")
			if importedLayer > layer || dataOnModel {
				t.Errorf("%s must not import %s", paths[0], imported)
			}
		}
	}
}
