package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/quern/quern/internal/peers"
	"github.com/quern/quern/kernels"
)

// A Contender is a program that calls [Serve]. Each has a process of its own, since libraries' idle threads spin.
type Contender struct {
	Name    string
	Command []string
	Env     []string // added to the environment
	Peer    bool     // another library, not one of Quern's instruction sets
	// Precision, unless it is Full, has [Serve] time Quern's own kernels in it: Int16 on plain operands, and
	// Int8 on a packed B. A Peer with Int8 calls [ServeIntegers] instead.
	Precision kernels.Precision
}

// A process is a running contender. It is suspended between its turns.
type process struct {
	name     string
	cmd      *exec.Cmd
	requests *json.Encoder
	replies  *json.Decoder
	stderr   bytes.Buffer
}

func (c Contender) start(ctx context.Context, threads int) (*process, error) {
	p := &process{name: c.Name, cmd: exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)}
	p.cmd.Env = append(peers.Environment(threads), c.Env...)
	p.cmd.Stderr = &p.stderr
	p.cmd.SysProcAttr = endWithParent()
	in, inErr := p.cmd.StdinPipe()
	out, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	p.requests = json.NewEncoder(in)
	p.replies = json.NewDecoder(out)
	return p, nil
}

func (p *process) ask(r request) (seconds float64, err error) {
	var answer reply
	resumeErr := resume(p.cmd.Process)
	requestErr := p.requests.Encode(r)
	replyErr := p.replies.Decode(&answer)
	if errors.Join(resumeErr, requestErr, replyErr) != nil {
		p.stop()
		cause, _, _ := strings.Cut(p.stderr.String(), "\n")
		return 0, fmt.Errorf("%s stopped (%v): %s", p.name, p.cmd.ProcessState, cause)
	}
	if answer.Error != "" {
		return 0, fmt.Errorf("%s: %s", p.name, answer.Error)
	}
	return answer.Seconds, suspend(p.cmd.Process)
}

// stop ignores errors, which only say that the process was killed or had already ended.
func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}
