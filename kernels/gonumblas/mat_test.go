package gonumblas

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/cblas128"
	"gonum.org/v1/gonum/blas/cblas64"
	"gonum.org/v1/gonum/blas/gonum"
	lapack "gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/quern/quern/internal/matjobs"
)

var gonumTests = flag.Bool("gonum", false, "run the tests of gonum's mat and stat on the drop-in")

func usePlainGonum() {
	blas64.Use(gonum.Implementation{})
	blas32.Use(gonum.Implementation{})
	cblas128.Use(gonum.Implementation{})
	cblas64.Use(gonum.Implementation{})
	lapack64.Use(lapack.Implementation{})
}

func TestMatGivesGonumsValues(t *testing.T) {
	defer usePlainGonum()
	lists := map[string][]matjobs.Job{"3000×7": matjobs.Lopsided(3000, 7), "3×9000": matjobs.Lopsided(3, 9000)}
	for _, n := range []int{2, 31, 140} {
		lists[fmt.Sprint("n = ", n)] = slices.Concat(matjobs.Usual(n), matjobs.Lighter(n), matjobs.Special(n))
	}
	for size, jobs := range lists {
		for _, job := range jobs {
			usePlainGonum()
			want := job.Prepare().Run().Digest()
			Use()
			if got := job.Prepare().Run().Digest(); !matjobs.Agree(got, want) {
				t.Errorf("%s at %s has the digest %g, but %g in gonum", job.Name, size, got, want)
			}
		}
	}
}

// useSource goes into each of gonum's packages under test.
const useSource = `package %s_test

import "github.com/quern/quern/kernels/gonumblas"

func init() { gonumblas.Use() }
`

// This runs in a workspace with a copy of gonum, since the module cache takes no overlay.
func TestGonumsOwnTests(t *testing.T) {
	if !*gonumTests {
		t.Skip("takes a minute; run make gonum-tests")
	}
	source, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "gonum.org/v1/gonum").Output()
	check(t, err)
	root, err := filepath.Abs("../..")
	check(t, err)
	dir := t.TempDir()
	check(t, os.CopyFS(filepath.Join(dir, "gonum"), os.DirFS(strings.TrimSpace(string(source)))))
	for _, name := range []string{"mat", "stat"} {
		writeFile(t, filepath.Join(dir, "gonum", name), "use_test.go", fmt.Appendf(nil, useSource, name))
	}
	run := func(mode string, args ...string) {
		cmd := exec.Command("go", args...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "DROP_IN="+mode, "GOFLAGS=-trimpath")
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v, %s: %v\n%s", cmd, mode, err, output)
		}
		t.Logf("%s: %s", mode, output)
	}
	run("setting up", "work", "init", root, "gonum")
	test := []string{"test", "-count=1", "-vet=off", "-overlay", eagerOverlay(t), "./gonum/mat", "./gonum/stat"}
	run("usual", test...)
	// This example prints 16 digits from a 5×3 matrix, and so takes gonum's very order of operations.
	run("eager", append(test, "-skip", "ExampleSVD_SolveTo")...)
}
