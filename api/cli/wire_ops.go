package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"odograph/api/admin"
	"odograph/job"
	"odograph/middleware"
	"odograph/service/admin/files"
	"odograph/service/admin/logs"
	"odograph/service/blob"
	system "odograph/service/setting"
)

type ops struct {
	settings *system.Service
	tasks    job.Tasks
	requests middleware.RequestMeter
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
	admin.RegisterLogs(n.api, logs.New(n.db))
	if err := n.wireFiles(); err != nil {
		return err
	}
	return n.settings.Warm(ctx)
}

func (n *Node) wireFiles() error {
	blobs, err := blob.Open(filepath.Join(n.cfg.Data.Dir, "files"))
	if err != nil {
		return fmt.Errorf("data.dir: %w", err)
	}
	n.onStop(blobs.Close)
	stored := files.New(files.Parts{
		DB: n.db, Cache: n.cache, Blobs: blobs, Clock: n.clock, MaxSize: int64(n.cfg.Files.MaxSize), CheckDept: n.auth.CheckDept,
	})
	admin.RegisterFiles(n.api, stored)
	job.Cleaner{DB: n.db, Settings: n.settings, Files: stored, Clock: n.clock}.Register(&n.tasks)
	return nil
}

// wireJobs comes last, when every part has registered its tasks.
func (n *Node) wireJobs(ctx context.Context) error {
	scheduler := job.New(job.Parts{
		DB: n.db, Cache: n.cache, Settings: n.settings, Notify: n.notify, Tasks: &n.tasks, Node: n.name, Clock: n.clock, Log: n.log,
		Ended: func(string, string, time.Duration) {},
	})
	admin.RegisterJobs(n.api, scheduler)
	n.run("scheduler", scheduler.Run)
	return scheduler.Seed(ctx)
}
