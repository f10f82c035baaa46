package gymnasium

import (
	"bufio"
	"cmp"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"
)

// server describes the messages too.
//
//go:embed server.py
var server string

// launcher takes the working folder off Python's path before anything is imported, since a
// file there such as signal.py would stand in for the standard library's.
const launcher = "import os, sys; sys.path[:] = [p for p in sys.path if p not in ('', '.', os.getcwd())]; exec(sys.argv.pop())"

const greeting = "shoal serves gymnasium\n"

// PythonVariable names the environment variable that chooses the interpreter. Without
// it, python3 is looked for on the path. No config can choose a program to run.
const PythonVariable = "SHOAL_PYTHON"

// ErrUnavailable is wrapped by the errors of a missing Python or package.
var ErrUnavailable = errors.New("install it, or set " + PythonVariable + " to a Python that has it (see docs/gymnasium.md)")

func python() string { return cmp.Or(os.Getenv(PythonVariable), "python3") }

// A process is a Python that runs the server. After an error it has ended.
type process struct {
	cmd      *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
	buffer   []byte
	exited   chan struct{}
	expiry   *time.Timer // while it is idle
}

func start(timeout time.Duration) (*process, error) {
	p := &process{cmd: exec.Command(python(), "-c", launcher, server), exited: make(chan struct{})}
	p.cmd.Stderr = os.Stderr
	dieWithParent(p.cmd)
	requests, errIn := p.cmd.StdinPipe()
	replies, errOut := p.cmd.StdoutPipe()
	if err := cmp.Or(errIn, errOut); err != nil {
		return nil, fmt.Errorf("kind: %w", err)
	}
	p.requests = requests
	p.replies = bufio.NewReader(replies)

	started := make(chan error)
	go func() {
		// Linux takes the thread that started a process for its parent.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		started <- err
		if err == nil {
			_ = p.cmd.Wait() // it closes the pipes, whoever else holds them, and keeps the status
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("kind: gymnasium needs Python with the gymnasium package, and none starts (%w); %w", err, ErrUnavailable)
	}
	// Python's own start-up may print, before the server can prevent it.
	return p, p.withTimeout(timeout, func() (err error) {
		for line := ""; err == nil && line != greeting; {
			line, err = p.replies.ReadString('\n')
		}
		return err
	})
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}

// withTimeout talks to the process, and explains why if that fails.
func (p *process) withTimeout(timeout time.Duration, talk func() error) error {
	timer := time.AfterFunc(timeout, p.kill)
	err := talk()
	if !timer.Stop() {
		<-p.exited
		return fmt.Errorf("timeout: Python gave no answer in %v, and was stopped; raise timeout if the environment is that slow", timeout)
	}
	if err == nil {
		return nil
	}
	// A process that closes its pipes is about to end, with a status worth having.
	select {
	case <-p.exited:
	case <-time.After(time.Second):
		p.kill()
	}
	return fmt.Errorf("kind: %s died (%v); what it printed is above, and running the environment in Python alone may show more",
		p.cmd.Path, p.cmd.ProcessState)
}

// ask sends a request, and returns the reply, which lasts until the next.
func (p *process) ask(tag byte, payload []byte, timeout time.Duration) ([]byte, error) {
	var header [5]byte
	err := p.withTimeout(timeout, func() error {
		p.buffer = append(binary.LittleEndian.AppendUint32(append(p.buffer[:0], tag), uint32(len(payload))), payload...)
		if _, err := p.requests.Write(p.buffer); err != nil {
			return err
		}
		if _, err := io.ReadFull(p.replies, header[:]); err != nil {
			return err
		}
		length := int(binary.LittleEndian.Uint32(header[1:]))
		p.buffer = slices.Grow(p.buffer[:0], length)[:length]
		_, err := io.ReadFull(p.replies, p.buffer)
		return err
	})
	if err != nil || header[0] == 'k' {
		return p.buffer, err
	}
	p.kill()
	if header[0] == 'u' {
		return nil, fmt.Errorf("%s; %w", p.buffer, ErrUnavailable)
	}
	return nil, errors.New(string(p.buffer))
}

// Importing Gymnasium takes longer than many a test, so a process that has closed
// its environments waits this long for another batch.
const idleTime = 2 * time.Second

var idle struct {
	sync.Mutex
	processes []*process
}

func take(timeout time.Duration) (*process, error) {
	if p := removeIdle(func(p *process) bool { return p.cmd.Args[0] == python() && p.expiry.Stop() }); p != nil {
		return p, nil
	}
	return start(timeout)
}

func (p *process) release() {
	idle.Lock()
	defer idle.Unlock()
	idle.processes = append(idle.processes, p)
	p.expiry = time.AfterFunc(idleTime, func() {
		removeIdle(func(other *process) bool { return other == p })
		p.kill()
	})
}

// removeIdle removes the first idle process that suits, or returns nil.
func removeIdle(suits func(*process) bool) *process {
	idle.Lock()
	defer idle.Unlock()
	i := slices.IndexFunc(idle.processes, suits)
	if i < 0 {
		return nil
	}
	p := idle.processes[i]
	idle.processes = slices.Delete(idle.processes, i, i+1)
	return p
}
