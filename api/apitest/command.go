package apitest

import (
	"os"
	"os/exec"
	"testing"
)

// Command runs a command line of odograph as a process, which is killed when the test ends.
func Command(t testing.TB, settings Settings, args ...string) (*Process, *Output) {
	t.Helper()
	command, output := exec.Command(os.Args[0], args...), NewOutput(t, args[0])
	command.Env = append(os.Environ(), settings.ProductVars()...)
	process := startProcess(t, command, output)
	t.Cleanup(process.Kill)
	return process, output
}

// ProductVars is the environment in which the test binary is odograph, with these settings.
func (s Settings) ProductVars() []string { return append(s.Vars(), actAsOdograph+"=1") }
