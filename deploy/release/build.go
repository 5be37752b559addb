package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

type target struct{ os, arch string }

// build returns the program, and the licences of the Go libraries in it.
func (t target) build(version, commit string) ([]file, error) {
	dir, err := os.MkdirTemp("", "odograph-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := file{name: "odograph", mode: 0o755}
	if t.os == "windows" {
		program.name += ".exe"
	}
	built := filepath.Join(dir, program.name)
	stamps := fmt.Sprintf("-ldflags=-s -w -X odograph/api/cli.release=%s -X odograph/api/cli.commit=%s", version, commit)
	if _, err := t.runGo("build", "-trimpath", "-buildvcs=false", stamps, "-o", built, "."); err != nil {
		return nil, err
	}
	if program.content, err = os.ReadFile(built); err != nil {
		return nil, err
	}
	licences, err := t.licences()
	return []file{program, {name: "LICENSE-libraries.txt", mode: 0o644, content: licences}}, err
}

func (t target) licences() (text []byte, err error) {
	listed, err := t.runGo("list", "-deps", "-buildvcs=false", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", ".")
	if err != nil {
		return nil, err
	}
	for _, module := range slices.Compact(slices.Sorted(strings.Lines(listed))) {
		name, dir, _ := strings.Cut(strings.TrimSpace(module), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			licence, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", name, entry.Name(), licence)
		}
	}
	return text, nil
}

func (t target) runGo(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch), os.Stderr
	printed, err := command.Output()
	return string(printed), err
}
