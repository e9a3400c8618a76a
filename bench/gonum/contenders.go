package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/cblas128"
	blas "gonum.org/v1/gonum/blas/gonum"
	lapack "gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/quern/quern/internal/matjobs"
)

// A contender does the jobs, one after another.
type contender interface {
	// load runs a job once, and returns the digest of its result.
	load(name string, work matjobs.Work) (float64, error)
	// seconds repeats it for about so long, and returns the time of one run.
	seconds(limit time.Duration) (float64, error)
}

// A library is a BLAS and LAPACK under gonum.
type library struct {
	use  func()
	work matjobs.Work
}

func usePlainGonum() {
	blas64.Use(blas.Implementation{})
	cblas128.Use(blas.Implementation{})
	lapack64.Use(lapack.Implementation{})
}

func (l *library) load(_ string, work matjobs.Work) (float64, error) {
	l.use()
	l.work = work
	return work.Run().Digest(), nil
}

func (l *library) seconds(limit time.Duration) (float64, error) {
	l.use()
	calls := 0
	start := time.Now()
	for batch := 1; time.Since(start) < limit; batch += 1 + batch/2 {
		for range batch {
			l.work.Run()
		}
		calls += batch
	}
	return time.Since(start).Seconds() / float64(calls), nil
}

// A python is bench/peers/linalg.py in a process of its own.
type python struct {
	folder    string // for the inputs
	questions io.Writer
	answers   *bufio.Reader
}

// rest outwaits a peer's spinning threads.
const rest = 250 * time.Millisecond

// startPython returns one that ends with this process.
func startPython(interpreter, folder string) (*python, error) {
	cmd := exec.Command(interpreter, "bench/peers/linalg.py")
	cmd.Stderr = os.Stderr
	cmd.Env = append(os.Environ(), fmt.Sprint("OMP_NUM_THREADS=", runtime.GOMAXPROCS(0)))
	questions, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &python{folder, questions, bufio.NewReader(answers)}, cmd.Start()
}

func (p *python) ask(question string) (answer float64, err error) {
	defer time.Sleep(rest)
	if _, err := fmt.Fprintln(p.questions, question); err != nil {
		return 0, err
	}
	_, err = fmt.Fscanln(p.answers, &answer)
	return answer, err
}

func (p *python) load(name string, work matjobs.Work) (float64, error) {
	question := "load " + name
	for i, input := range work.Inputs {
		path, m := filepath.Join(p.folder, fmt.Sprint(i)), input.RawMatrix()
		contents, err := binary.Append(nil, binary.LittleEndian, m.Data)
		if err != nil {
			return 0, err
		}
		if err := os.WriteFile(path, contents, 0o666); err != nil {
			return 0, err
		}
		question += fmt.Sprintf("\t%s:%d:%d", path, m.Rows, m.Cols)
	}
	return p.ask(question)
}

func (p *python) seconds(limit time.Duration) (float64, error) {
	return p.ask(fmt.Sprint("time ", limit.Seconds()))
}
