package gonumblas

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"text/template"

	"gonum.org/v1/gonum/blas"
)

var testers = flag.String("testers", "", "the folder of the reference BLAS's CBLAS testers, such as xdcblat2")

// A cFunction is one of the drop-in's methods as CBLAS declares it.
type cFunction struct{ Symbol, Parameters, Result, Statement string }

// translate reports false for rotg, rotm and rotmg, which take other forms in C and are gonum's in any case.
func translate(method reflect.Method) (f cFunction, ok bool) {
	var parameters, arguments []string
	_, level1 := reflect.TypeFor[interface {
		blas.Float32Level1
		blas.Float64Level1
		blas.Complex64Level1
		blas.Complex128Level1
	}]().MethodByName(method.Name)
	if !level1 {
		parameters = append(parameters, "layout int32")
	}
	for i := 1; i < method.Type.NumIn(); i++ {
		name := fmt.Sprint("p", i)
		goType := method.Type.In(i)
		cType := goType.String()
		argument := name
		switch goType.Kind() {
		case reflect.Int:
			cType = "int32"
			argument = fmt.Sprintf("int(%s)", name)
		case reflect.Uint8:
			cType = "int32"
			argument = fmt.Sprintf("%v(options[%s])", goType, name)
		case reflect.Slice:
			cType = "unsafe.Pointer"
			argument = fmt.Sprintf("unsafe.Slice((*%v)(%s), endless)", goType.Elem(), name)
		case reflect.Complex64, reflect.Complex128:
			cType = "unsafe.Pointer"
			argument = fmt.Sprintf("*(*%v)(%s)", goType, name)
		case reflect.Struct:
			return cFunction{}, false
		}
		parameters = append(parameters, name+" "+cType)
		arguments = append(arguments, argument)
	}
	f.Symbol = "cblas_" + strings.ToLower(method.Name)
	f.Statement = fmt.Sprintf("impl.%s(%s)", method.Name, strings.Join(arguments, ", "))
	if method.Type.NumOut() == 1 {
		switch result := method.Type.Out(0); result.Kind() {
		case reflect.Complex64, reflect.Complex128:
			parameters = append(parameters, "result unsafe.Pointer")
			f.Symbol += "_sub"
			f.Statement = fmt.Sprintf("*(*%v)(result) = %s", result, f.Statement)
		case reflect.Int: // the position in an empty vector is −1 in gonum, and 0 in C
			f.Result = "(result int)"
			f.Statement = fmt.Sprintf("result = max(0, %s)", f.Statement)
		default:
			f.Result = fmt.Sprintf("(result %v)", result)
			f.Statement = "result = " + f.Statement
		}
	}
	f.Parameters = strings.Join(parameters, ", ")
	return f, method.Type.NumOut() <= 1
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, dir, name string, contents []byte) string {
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path, contents, 0o666))
	return path
}

// buildLibrary returns the path of the drop-in as a shared library.
func buildLibrary(t *testing.T) string {
	var functions []cFunction
	for method := range reflect.TypeFor[Implementation]().Methods() {
		if f, ok := translate(method); ok {
			functions = append(functions, f)
		}
	}
	var source bytes.Buffer
	check(t, template.Must(template.ParseFiles("testdata/cblas.go.tmpl")).Execute(&source, functions))
	dir := t.TempDir()
	library := filepath.Join(dir, "libcblas.so")
	build := exec.Command("go", "build", "-buildmode=c-shared", "-overlay", eagerOverlay(t).file(t), "-o", library,
		writeFile(t, dir, "cblas.go", source.Bytes()))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return library
}

// testerInput returns a tester's own settings, for row-major calls, with larger sizes, and without the bad
// arguments that gonum panics on. Level 1 has none.
func testerInput(t *testing.T, precision rune, level int) string {
	if level == 1 {
		return ""
	}
	text, err := os.ReadFile(filepath.Join(*testers, fmt.Sprintf("%cin%d", precision, level)))
	check(t, err)
	for label, value := range map[string]string{
		"LOGICAL FLAG, T TO TEST ERROR EXITS": "F",
		".*ROW-MAJOR":                         "1",
		"NUMBER OF VALUES OF N":               "9",
		"VALUES OF N":                         "0 1 2 3 5 9 17 35 65",
	} {
		line := regexp.MustCompile(`(?m)^[TF\d ]+ (` + label + ")")
		if !line.Match(text) {
			t.Fatalf("the settings have no line for %s", label)
		}
		text = line.ReplaceAll(text, []byte(value+" $1"))
	}
	return string(text)
}

func TestReferenceTesters(t *testing.T) {
	if *testers == "" {
		t.Skip("needs the reference BLAS's testers; run make reference-blas")
	}
	library := buildLibrary(t)
	praise := regexp.MustCompile(`PASSED|- PASS -`)
	complaint := regexp.MustCompile(`FAIL|FATAL|SUSPECT|ABANDONED|NOT TESTED|panic`)
	for _, precision := range "sdcz" {
		for level := 1; level <= 3; level++ {
			// A library that does nothing shows that the testers call it, and that their complaints are seen.
			for _, mode := range []string{"usual", "eager", "idle"} {
				name := fmt.Sprintf("x%ccblat%d", precision, level)
				tester := exec.Command(filepath.Join(*testers, name))
				tester.Dir = t.TempDir()
				tester.Stdin = strings.NewReader(testerInput(t, precision, level))
				tester.Env = append(os.Environ(), "LD_PRELOAD="+library, "DROP_IN="+mode)
				output, err := tester.CombinedOutput()
				routines := len(praise.FindAll(output, -1))
				passed := err == nil && routines > 0 && !complaint.Match(output)
				if passed != (mode != "idle") {
					t.Errorf("%s, %s: %v\n%s", name, mode, err, output)
				} else if passed {
					t.Logf("%s, %s: %d routines passed", name, mode, routines)
				}
			}
		}
	}
}
