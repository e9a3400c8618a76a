//go:build unix

package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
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
		if lines = append(lines, scanner.Text()); len(lines) == epochs {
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
	output, err := exec.Command("sh", append([]string{"-c", `ulimit -f 100 && exec mnistbench "$@"`, "sh"}, append(args, "2")...)...).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "cannot write "+filepath.Join(dir, "checkpoint.safetensors")) || read(t, dir, "checkpoint.safetensors") != before {
		t.Errorf("the run ended with %v and %s", err, output)
	}
}
