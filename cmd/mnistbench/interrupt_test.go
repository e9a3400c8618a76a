//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// stopAfter runs mnistbench, and signals it soon after it has printed so many epochs.
func stopAfter(t *testing.T, epochs int, signal syscall.Signal, args []string) (lines []string, stderr string) {
	t.Helper()
	cmd := exec.Command("mnistbench", args...)
	var errors bytes.Buffer
	cmd.Stderr = &errors
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start mnistbench: ", err)
	}
	for scanner := bufio.NewScanner(out); scanner.Scan(); {
		lines = append(lines, scanner.Text())
		if len(lines) == epochs {
			time.Sleep(time.Millisecond)
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := cmd.Wait(); (err != nil) != (epochs > 0) {
		t.Fatalf("%v ended with %v: %s", args, err, &errors)
	}
	return lines, errors.String()
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	contents, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(contents)
}

func TestInterruptedRunsEndWithTheSameBits(t *testing.T) {
	data := writeSmallCSV(t)
	for _, recipe := range []string{
		"quick --hidden 64 --epochs 500 --dropout 0.1",
		"mlp --hidden 64 --epochs 900 --patience 0",
		"rbm --hidden 64 --epochs 700 --persistent",
		"dbn --hidden 64,32 --pretrain-epochs 4 --epochs 150 --batch 100 --frozen-epochs 2",
		"autoencoder --hidden 32,8 --pretrain-epochs 600 --epochs 3 --batch 100",
	} {
		unbroken, broken := t.TempDir(), t.TempDir()
		command := func(more ...string) []string {
			return append(append(strings.Fields("train --json "+recipe), "--data", data), more...)
		}
		all, _ := stopAfter(t, 0, 0, command("--out", unbroken))

		// A clean stop loses no epoch and repeats none.
		first, stderr := stopAfter(t, 2, syscall.SIGINT, command("--out", broken))
		second, _ := stopAfter(t, 1, syscall.SIGTERM, command("--out", broken, "--resume"))
		position := func(line string) string { return line[:strings.Index(line, `"seconds"`)] }
		if position(second[0]) != position(all[len(first)]) || !strings.Contains(stderr, "--resume") {
			t.Errorf("%s: after %d epochs and %q, the next was %s", recipe, len(first), stderr, second[0])
		}
		// With a checkpoint after every step, most kills land in the middle of one.
		for range 3 {
			stopAfter(t, 2, syscall.SIGKILL, command("--out", broken, "--resume", "--checkpoint-every", "0"))
		}
		stopAfter(t, 0, 0, command("--out", broken, "--resume", "--threads", "1"))
		if read(t, broken, "model.safetensors") != read(t, unbroken, "model.safetensors") {
			t.Errorf("%s: the models differ", recipe)
		}
		if litter, _ := filepath.Glob(filepath.Join(broken, ".*")); litter != nil {
			t.Errorf("%s left %v", recipe, litter)
		}
	}
}

func TestAFullDiskLeavesTheCheckpointWhole(t *testing.T) {
	dir := t.TempDir()
	args := []string{"train", "mlp", "--hidden", "64", "--data", writeSmallCSV(t), "--out", dir, "--resume", "--epochs"}
	stopAfter(t, 0, 0, append(args, "1"))
	before := read(t, dir, "checkpoint.safetensors")
	// A limit on the size of files stands in for the disk.
	limited := []string{"-c", `ulimit -f 100 && exec mnistbench "$@"`, "sh"}
	output, err := exec.Command("sh", slices.Concat(limited, args, []string{"2"})...).CombinedOutput()
	complains := strings.Contains(string(output), "cannot write "+filepath.Join(dir, "checkpoint.safetensors"))
	if err == nil || !complains || read(t, dir, "checkpoint.safetensors") != before {
		t.Errorf("the run ended with %v and %s", err, output)
	}
}

// A liveRun is a training that has printed its first epoch, and would go on for hours.
type liveRun struct {
	*exec.Cmd
	out    io.ReadCloser
	lines  *bufio.Scanner
	stderr bytes.Buffer
}

// startRun has a shell run the prelude first.
func startRun(t *testing.T, prelude, recipe, data, dir string) *liveRun {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	script := prelude + "exec mnistbench train " + recipe + ` --data "$1" --out "$2"`
	r := &liveRun{Cmd: exec.CommandContext(ctx, "sh", "-c", script, "sh", data, dir)}
	r.Stderr = &r.stderr
	var err error
	if r.out, err = r.StdoutPipe(); err != nil || r.Start() != nil {
		t.Fatal("cannot start mnistbench: ", err)
	}
	r.lines = bufio.NewScanner(r.out)
	if !r.lines.Scan() {
		t.Fatalf("%s ended with %v: %s", recipe, r.Wait(), &r.stderr)
	}
	return r
}

// stop sends a signal, or for SIGPIPE stops reading, and expects a clean stop.
func (r *liveRun) stop(t *testing.T, how syscall.Signal) {
	t.Helper()
	var err error
	if how == syscall.SIGPIPE {
		err = r.out.Close()
	} else {
		err = r.Process.Signal(how)
	}
	for err == nil && r.lines.Scan() {
		continue
	}
	ended := r.Wait()
	if err != nil || r.ProcessState.ExitCode() != 1 || !strings.Contains(r.stderr.String(), "--resume") {
		t.Errorf("%v: sending gave %v, and the run ended with %v: %s", how, err, ended, &r.stderr)
	}
}

const endless = "mlp --hidden 20 --epochs 1000000 --patience 0"

func TestEveryStopLeavesAUsableModel(t *testing.T) {
	// A hang-up that this process catches is not ignored by its children, even under nohup.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	defer signal.Reset(syscall.SIGHUP)
	data := writeSmallCSV(t)
	for _, c := range []struct {
		recipe   string
		how      syscall.Signal
		predicts bool
	}{
		{endless, syscall.SIGINT, true},
		{endless, syscall.SIGHUP, true},
		{endless, syscall.SIGPIPE, true},
		{"dbn --hidden 20,10 --pretrain-epochs 1000000", syscall.SIGTERM, true},
		{"dbn --hidden 20,10 --pretrain-epochs 0 --epochs 1000000", syscall.SIGINT, true},
		{"autoencoder --hidden 20,5 --pretrain-epochs 1000000", syscall.SIGHUP, false},
		{"rbm --hidden 20 --epochs 1000000", syscall.SIGPIPE, false},
	} {
		dir := t.TempDir()
		startRun(t, "", c.recipe, data, dir).stop(t, c.how)
		uses := [][]string{{"eval", dir, "--data", data}, {"export", dir, filepath.Join(dir, "model.onnx")}}
		if c.predicts {
			uses = append(uses, []string{"predict", dir, data})
		}
		for _, args := range uses {
			if output, err := exec.Command("mnistbench", args...).CombinedOutput(); err != nil {
				t.Errorf("%s, %v: %s gives %s", c.recipe, c.how, args[0], output)
			}
		}
		tellsOfStop := strings.Contains(read(t, dir, "report.html"), "stopped after")
		if read(t, dir, "checkpoint.safetensors") == "" || !tellsOfStop {
			t.Errorf("%s, %v: the checkpoint is empty, or the report does not tell of the stop", c.recipe, c.how)
		}
	}
}

func TestARepeatedSignalLosesNothing(t *testing.T) {
	dir := t.TempDir()
	run := startRun(t, "", "mlp --hidden 4000 --epochs 1000000 --patience 0", writeSmallCSV(t), dir)
	for range 5 {
		_ = run.Process.Signal(syscall.SIGINT) // the run may be over
		time.Sleep(time.Millisecond)
	}
	err := run.Wait()
	if read(t, dir, "checkpoint.safetensors") == "" || read(t, dir, "model.safetensors") == "" {
		t.Errorf("the run ended with %v, and left an empty file", err)
	}
}

func TestNohupIsHeeded(t *testing.T) {
	run := startRun(t, "trap '' HUP; ", endless, writeSmallCSV(t), t.TempDir())
	if err := run.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	for epoch := range 200 {
		if !run.lines.Scan() {
			t.Fatalf("the run ended %d epochs later, with %v", epoch, run.Wait())
		}
	}
	run.stop(t, syscall.SIGTERM)
}

func TestALiveRunKeepsItsFolder(t *testing.T) {
	data := writeSmallCSV(t)
	dir := t.TempDir()
	for _, more := range []string{"", " --resume"} {
		run := startRun(t, "", endless+more, data, dir)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		args := append(strings.Fields("train "+endless), "--data", data, "--out", dir, "--resume")
		output, err := exec.CommandContext(ctx, "mnistbench", args...).CombinedOutput()
		cancel()
		if err == nil || !strings.Contains(string(output), "in use by a run that is still going") {
			t.Errorf("a second run ended with %v: %.200s", err, output)
		}
		run.stop(t, syscall.SIGINT)
	}
}
