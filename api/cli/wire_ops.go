package cli

import (
	"context"

	"odograph/api/admin"
	"odograph/job"
	system "odograph/service/setting"
)

type ops struct {
	settings *system.Service
	tasks    job.Tasks
}

// wireOps builds what the fleet's parts read settings from and register tasks with.
func (n *Node) wireOps(ctx context.Context) error {
	n.settings = system.New(n.db, n.cache)
	n.tileURL = func(ctx context.Context) string {
		settings, _ := n.settings.Settings(ctx) // without them the map draws its own outlines
		return settings.MapTileURL
	}
	admin.RegisterDicts(n.api, n.settings)
	admin.RegisterSettings(n.api, n.settings)
	return n.settings.Warm(ctx)
}

func (n *Node) wireJobs(context.Context) error { return nil }
