package bench

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// With ORGANISER set, this test is the process that gets killed:
// it prints the number of a stopped contender, and waits.
func TestContendersEndWithTheirParent(t *testing.T) {
	if os.Getenv("ORGANISER") != "" {
		m := match("ours")
		p, err := m.Contenders[0].start(context.Background(), 1)
		if err == nil {
			_, err = p.ask(request{Shape: m.Shapes[0], Window: m.Window})
		}
		if err != nil {
			t.Fatal(err)
		}
		fmt.Println(p.cmd.Process.Pid)
		time.Sleep(time.Minute)
		return
	}
	organiser := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	organiser.Env = append(os.Environ(), "ORGANISER=1")
	out, err := organiser.StdoutPipe()
	if err != nil || organiser.Start() != nil {
		t.Fatal("cannot start the organiser: ", err)
	}
	var pid int
	_, err = fmt.Fscanln(bufio.NewReader(out), &pid)
	stopped := err == nil && reaches(pid, "T")
	if organiser.Process.Kill() != nil || organiser.Wait() == nil || !stopped {
		t.Fatal("no contender was left stopped: ", err)
	}
	if !reaches(pid, "Z") {
		t.Error("the contender is still there: ", syscall.Kill(pid, syscall.SIGKILL))
	}
}

// reaches reports whether a process is soon gone, or in the state with this letter.
func reaches(pid int, state string) bool {
	for start := time.Now(); time.Since(start) < 10*time.Second; time.Sleep(time.Millisecond) {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if err != nil || bytes.Contains(status, []byte("State:\t"+state)) {
			return true
		}
	}
	return false
}
