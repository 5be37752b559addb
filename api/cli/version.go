package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// A release build sets these with -ldflags -X.
var release, commit string

type versionCommand struct{}

func (versionCommand) Run(env Env) error {
	fmt.Fprintf(env.Out, "odograph %s, commit %s, %s %s/%s\n", version(), cmp.Or(commit, stampedCommit(), "unknown"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}

func version() string { return cmp.Or(release, "dev") }

// stampedCommit is the one that `go build` records; `go run` records none.
func stampedCommit() string {
	stamps := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			stamps[setting.Key] = setting.Value
		}
	}
	if stamps["vcs.modified"] == "true" {
		return stamps["vcs.revision"] + "-dirty"
	}
	return stamps["vcs.revision"]
}
