package cli

import (
	"context"

	"github.com/prometheus/client_golang/prometheus/collectors"

	"odograph/api/admin"
	"odograph/api/metrics"
	"odograph/cache"
	"odograph/job"
	"odograph/service/admin/files"
	"odograph/service/admin/inspect"
	"odograph/service/admin/logs"
	"odograph/service/admin/monitor"
	"odograph/service/blob"
	"odograph/service/setting"
)

type ops struct {
	settings *setting.Service
	tasks    job.Tasks
	blobs    *blob.Store
}

// wireOps builds what the fleet's parts read settings from and register tasks with.
func (n *Node) wireOps(ctx context.Context) error {
	n.settings = setting.New(n.db, n.cache)
	n.tileURL = func(ctx context.Context) string {
		settings, _ := n.settings.Settings(ctx) // without them the map draws its own outlines
		return settings.MapTileURL
	}
	admin.RegisterDicts(n.api, n.settings)
	admin.RegisterSettings(n.api, n.settings)
	admin.RegisterLogs(n.api, logs.New(n.db, n.trail))
	if err := n.wireFiles(ctx); err != nil {
		return err
	}
	return n.settings.Warm(ctx)
}

func (n *Node) wireFiles(ctx context.Context) error {
	if err := n.openBlobs(ctx); err != nil {
		return err
	}
	stored := files.New(files.Parts{
		DB: n.db, Cache: n.cache, Blobs: n.blobs, Clock: n.clock, MaxSize: int64(n.cfg.Files.MaxSize), CheckDept: n.auth.CheckDept,
	})
	admin.RegisterFiles(n.api, stored)
	job.Cleaner{DB: n.db, Settings: n.settings, Files: stored, Clock: n.clock}.Register(&n.tasks)
	return nil
}

// wireMonitor builds what watches the other parts.
func (n *Node) wireMonitor(ctx context.Context) {
	nodes := monitor.New(ctx, n.db, n.name, version(), n.cfg.Data.Dir)
	n.run("monitor", nodes.Run)
	admin.RegisterMonitor(n.api, nodes)

	servers := cache.NewServers(n.cache, n.cfg.Redis)
	n.onStop(servers.Close)
	redis := inspect.New(n.db, n.cache, servers)
	n.run("Redis watch", redis.Watch)
	n.check(redis.Check)
	admin.RegisterCache(n.api, redis)
	n.tasks.Register(job.Task{
		Name: "cache.inspect", Cron: "50 3 * * *", Run: redis.Report,
		Description:   "Reports large values, keys without expiry, broken replicas, unsuitable memory settings and slow commands in Redis",
		DescriptionZh: "检查 Redis 中的大值、无过期时间的键、异常副本、不合适的内存设置和慢命令",
	})

	n.metrics.MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collectors.NewDBStatsCollector(n.db.SQL, "odograph"),
		metrics.Stores(n.db, n.cache, redis), metrics.Devices(n.mqtt, n.ingest, n.journal),
	)
	metrics.Register(n.api, n.metrics)
}

// wireJobs comes last, when every part has registered its tasks.
func (n *Node) wireJobs(ctx context.Context) error {
	n.wireMonitor(ctx)
	scheduler := job.New(job.Parts{
		DB: n.db, Cache: n.cache, Settings: n.settings, Notify: n.notify, Tasks: &n.tasks, Node: n.name, Clock: n.clock, Log: n.log,
		Ended: metrics.Jobs(n.metrics, n.tasks.All()),
	})
	admin.RegisterJobs(n.api, scheduler)
	n.run("scheduler", scheduler.Run)
	return scheduler.Seed(ctx)
}
