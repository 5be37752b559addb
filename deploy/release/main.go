// Command release builds the release archives, and their checksums, in ./release. It needs only Go.
// From the repository's root:
//
//	go run ./deploy/release [-version 1.0.0] [OS/ARCH ...]
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const outDir = "release"

var (
	usualTargets = []string{"linux/amd64", "darwin/arm64", "windows/amd64"}
	plainWord    = regexp.MustCompile(`^[\w.+-]+$`) // fits a file's name and the linker's flags
)

func main() {
	version := flag.String("version", "dev", "what odograph version prints, and a part of each archive's name")
	commit := flag.String("commit", "", "the commit to name (default: the one that is checked out)")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./deploy/release [flags] [OS/ARCH ...]\nThe default targets are %s.\n", strings.Join(usualTargets, ", "))
		flag.PrintDefaults()
	}
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = usualTargets
	}
	if err := release(*version, *commit, targets); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, commit string, targets []string) error {
	papers, err := readPapers(os.DirFS("."))
	if err != nil {
		return fmt.Errorf("run this from the repository's root: %w", err)
	}
	if changed, _ := exec.Command("git", "diff", "--name-only", "HEAD", "--", "config.yaml").Output(); len(changed) > 0 {
		return errors.New("config.yaml has been edited and may hold passwords, but would go into every archive: restore it, or use a fresh clone")
	}
	if commit == "" {
		commit = checkedOut()
	}
	if commit == "" {
		return errors.New("cannot tell which commit this is: give -commit")
	}
	if !plainWord.MatchString(version) || !plainWord.MatchString(commit) {
		return errors.New("-version and -commit take letters, digits and . + - _")
	}
	if err := os.MkdirAll(outDir, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, name := range targets {
		var t target
		var ok bool
		if t.os, t.arch, ok = strings.Cut(name, "/"); !ok {
			return fmt.Errorf("%q is not a target such as linux/arm64; flags go first", name)
		}
		files, err := t.build(version, commit)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		archive, err := t.pack(version, append(files, papers...))
		if err != nil {
			return err
		}
		if err := write(archive.name, archive.content); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.content), archive.name)
	}
	return write("SHA256SUMS", sums)
}

func write(name string, content []byte) error {
	path := filepath.Join(outDir, name)
	err := os.WriteFile(path, content, 0o644)
	if err == nil {
		fmt.Println(path)
	}
	return err
}

// checkedOut names the working tree's commit. Without git it can read only a plain clone, and cannot see changes.
func checkedOut() string {
	if described, err := exec.Command("git", "describe", "--always", "--abbrev=40", "--dirty", "--exclude=*").Output(); err == nil {
		return string(bytes.TrimSpace(described))
	}
	head, _ := os.ReadFile(filepath.Join(".git", "HEAD"))
	if branch, ok := bytes.CutPrefix(bytes.TrimSpace(head), []byte("ref: ")); ok {
		head, _ = os.ReadFile(filepath.Join(".git", string(branch)))
	}
	return string(bytes.TrimSpace(head))
}
