package apitest

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Output collects what a server prints, and shows its end if the test fails.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

// NewOutput makes an Output for the test.
func NewOutput(t testing.TB, of string) *Output {
	output := &Output{}
	t.Cleanup(func() {
		if text := output.String(); t.Failed() {
			t.Logf("%s printed:\n%s", of, text[max(0, len(text)-4000):])
		}
	})
	return output
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Process is a program that a test started.
type Process struct {
	command *exec.Cmd
	exited  chan struct{}
}

func startProcess(t testing.TB, command *exec.Cmd, output *Output) *Process {
	t.Helper()
	command.Stdout, command.Stderr = output, output
	dieWithParent(command)
	require.NoError(t, command.Start())
	p := &Process{command: command, exited: make(chan struct{})}
	go func() {
		_ = command.Wait()
		close(p.exited)
	}()
	return p
}

// Exited tells whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// Kill ends the process at once.
func (p *Process) Kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}

// Stop asks the process to end, and kills it if that takes half a minute.
func (p *Process) Stop() {
	p.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(30 * time.Second):
		p.Kill()
	}
}

// Need skips the test unless the program is on PATH, and returns where it is.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is not on PATH", program)
	}
	return path
}

// Freeze stops the process without closing its connections, as a hung machine would.
func (p *Process) Freeze(t testing.TB) { p.kill(t, "-STOP") }

// Thaw lets a frozen process go on.
func (p *Process) Thaw(t testing.TB) { p.kill(t, "-CONT") }

// kill sends signals that package syscall does not name on Windows.
func (p *Process) kill(t testing.TB, signal string) {
	require.NoError(t, exec.Command(Need(t, "kill"), signal, strconv.Itoa(p.command.Process.Pid)).Run())
}
