package gonumblas

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestLinksLittleAndNoC(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}")
	list.Env = append(os.Environ(), "CGO_ENABLED=0")
	out, err := list.Output()
	modules := slices.Compact(slices.Sorted(strings.FieldsSeq(string(out))))
	want := []string{"github.com/klauspost/cpuid/v2", "github.com/quern/quern", "golang.org/x/sys", "gonum.org/v1/gonum"}
	if err != nil || slices.ContainsFunc(modules, func(module string) bool { return !slices.Contains(want, module) }) {
		t.Errorf("the package links %v (%v), want no more than %v", modules, err, want)
	}
}
