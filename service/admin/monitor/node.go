package monitor

import (
	"context"
	"database/sql"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"
)

const samplesKept = 120 // ten minutes

// Node is one node's figures. One that the system does not give is 0.
type Node struct {
	Name       string    `json:"name"`
	Answering  bool      `json:"answering" doc:"It is the node that answered this request."`
	Silent     bool      `json:"silent" doc:"It has not reported for 20 seconds, and did not stop in good order."`
	ReportedAt time.Time `json:"reportedAt"`
	StartedAt  time.Time `json:"startedAt"`
	Version    string    `json:"version"`
	Host       string    `json:"host"`
	Platform   string    `json:"platform"`

	Cores             int     `json:"cores"`
	CPUPercent        float64 `json:"cpuPercent" doc:"The machine's, of all its cores."`
	ProcessCPUPercent float64 `json:"processCpuPercent" doc:"This process's, of all the machine's cores."`
	MemoryBytes       uint64  `json:"memoryBytes"`
	MemoryUsedBytes   uint64  `json:"memoryUsedBytes"`
	ProcessBytes      uint64  `json:"processBytes"`
	DiskBytes         uint64  `json:"diskBytes" doc:"Of the disk that holds data.dir."`
	DiskFreeBytes     uint64  `json:"diskFreeBytes"`

	GoVersion  string  `json:"goVersion"`
	Goroutines int     `json:"goroutines"`
	HeapBytes  uint64  `json:"heapBytes"`
	GCCycles   uint32  `json:"gcCycles"`
	GCPauseMs  float64 `json:"gcPauseMs" doc:"In all."`

	PoolSize   int   `json:"poolSize"`
	PoolOpen   int   `json:"poolOpen"`
	PoolInUse  int   `json:"poolInUse"`
	PoolWaits  int64 `json:"poolWaits"`
	PoolWaitMs int64 `json:"poolWaitMs"`

	Samples []Sample `json:"samples" export:"-" doc:"The last ten minutes."`
}

// Sample is a node's load at one time.
type Sample struct {
	At                time.Time `json:"at"`
	CPUPercent        float64   `json:"cpuPercent"`
	ProcessCPUPercent float64   `json:"processCpuPercent"`
	ProcessBytes      uint64    `json:"processBytes"`
}

// gauge reads the figures. One goroutine uses it at a time.
type gauge struct {
	node    Node
	dataDir string
	process process.Process
	before  cpuTimes
}

// cpuTimes are seconds, summed over all cores.
type cpuTimes struct{ all, busy, own float64 }

func newGauge(ctx context.Context, name, version, dataDir string) *gauge {
	host, _ := os.Hostname()
	g := &gauge{dataDir: dataDir, process: process.Process{Pid: int32(os.Getpid())}, node: Node{
		Name: name, Version: version, Host: host, StartedAt: time.Now().UTC(), Samples: []Sample{},
		Platform: runtime.GOOS + "/" + runtime.GOARCH, GoVersion: runtime.Version(), Cores: runtime.NumCPU(),
	}}
	g.before = g.cpuTimes(ctx)
	return g
}

func (g *gauge) cpuTimes(ctx context.Context) (now cpuTimes) {
	if times, _ := cpu.TimesWithContext(ctx, false); len(times) > 0 {
		t := times[0]
		now.busy = t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal
		now.all = now.busy + t.Idle + t.Iowait
	}
	if own, err := g.process.TimesWithContext(ctx); err == nil {
		now.own = own.User + own.System
	}
	return now
}

func (g *gauge) read(ctx context.Context, pool sql.DBStats) Node {
	n := &g.node
	if memory, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		n.MemoryBytes, n.MemoryUsedBytes = memory.Total, memory.Total-memory.Available
	}
	if own, err := g.process.MemoryInfoWithContext(ctx); err == nil {
		n.ProcessBytes = own.RSS
	}
	if usage, err := disk.UsageWithContext(ctx, g.dataDir); err == nil {
		n.DiskBytes, n.DiskFreeBytes = usage.Used+usage.Free, usage.Free
	}
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	n.ReportedAt, n.Goroutines, n.HeapBytes, n.GCCycles, n.GCPauseMs = time.Now().UTC(), runtime.NumGoroutine(), heap.HeapAlloc, heap.NumGC, float64(heap.PauseTotalNs)/1e6
	n.PoolSize, n.PoolOpen, n.PoolInUse, n.PoolWaits, n.PoolWaitMs = pool.MaxOpenConnections, pool.OpenConnections, pool.InUse, pool.WaitCount, pool.WaitDuration.Milliseconds()
	// Over less than a second the system's ticks are too coarse.
	if now := g.cpuTimes(ctx); now.all-g.before.all >= 1 {
		span := now.all - g.before.all
		n.CPUPercent, n.ProcessCPUPercent, g.before = 100*(now.busy-g.before.busy)/span, 100*(now.own-g.before.own)/span, now
		n.Samples = append(slices.Clone(n.Samples[max(0, len(n.Samples)-samplesKept+1):]), Sample{n.ReportedAt, n.CPUPercent, n.ProcessCPUPercent, n.ProcessBytes})
	}
	return *n
}
