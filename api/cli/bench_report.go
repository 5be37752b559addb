package cli

import (
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"odograph/model"
	"odograph/service/fleet/sim"
)

func (b *bench) line(name, format string, args ...any) {
	fmt.Fprintf(b.env.Out, "%-15s%s\n", name, fmt.Sprintf(format, args...))
}

// brief rounds to three digits.
func brief(d time.Duration) time.Duration {
	return d.Round(time.Duration(math.Pow10(len(strconv.FormatInt(int64(d), 10)) - 3)))
}

func percentiles(h *sim.Histogram) string {
	return fmt.Sprintf("p50 %s, p90 %s, p99 %s, max %s",
		brief(h.Percentile(50)), brief(h.Percentile(90)), brief(h.Percentile(99)), brief(h.Percentile(100)))
}

func (b *bench) showProgress(ctx context.Context) {
	const row = "%8v %10v %10v %10v %10v\n"
	fmt.Fprintf(b.env.Out, row, "time", "acks/s", "unacked", "backlog", "memory MB")
	before, beforeAt := 0, b.began
	for ticks := time.Tick(b.Progress); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		acked, now := b.load.Delays.Count(), time.Now()
		unacked := max(0, b.load.Sent()-acked)
		var backlog, memory any = "-", "-"
		if health := (model.Health{}); b.server != nil && b.server.get(ctx, "/health", &health) == nil {
			backlog = health.HistoryBacklog
		}
		if len(b.PID) > 0 {
			memory = b.measured.megabytes(ctx)
		}
		fmt.Fprintf(b.env.Out, row, now.Sub(b.began).Round(time.Second), int(float64(acked-before)/now.Sub(beforeAt).Seconds()), unacked, backlog, memory)
		before, beforeAt = acked, now
	}
}

func (b *bench) report(ctx context.Context) error {
	acked, asked := b.load.Delays.Count(), "as fast as acks came"
	if b.Every > 0 {
		asked = fmt.Sprintf("%.0f asked for", float64(b.Vehicles)/b.Every.Seconds())
	}
	generator := b.own.cpuEach(ctx, acked)
	b.line("rate", "%.0f reports a second (%s)", float64(b.ackedInTime)/b.stopped.Sub(b.began).Seconds(), asked)
	b.line("acknowledged", "%d of %d, with %d reconnects", acked, b.load.Sent(), b.load.Reconnects())
	b.line("ack delay", "%s", percentiles(&b.load.Delays))
	b.line("generator CPU", "%s a report", generator)
	if b.server != nil {
		b.line("readable", "%s", b.probe)
		if calls := b.readRedisCalls(ctx).since(b.redisBefore); calls != "" {
			b.line("Redis calls", "%s", calls)
		}
		if err := b.awaitHistory(ctx); err != nil {
			return err
		}
		b.line("caught up", "%s after the end", brief(time.Since(b.stopped)))
	}
	if len(b.PID) > 0 {
		b.line("measured CPU", "%s a report, with %d MB resident", b.measured.cpuEach(ctx, acked), b.measured.megabytes(ctx))
	}
	if b.server == nil || b.Check == 0 {
		return nil
	}
	return b.checkLoss(ctx)
}

// processes adds up the use of some on this machine. One that has ended counts as nothing.
type processes struct {
	all     []*process.Process
	startAt time.Duration // of CPU time
}

func findProcesses(ctx context.Context, pids []int32) (own, named processes, err error) {
	for i, pid := range append([]int32{int32(os.Getpid())}, pids...) {
		p, err := process.NewProcessWithContext(ctx, pid)
		if err != nil {
			return own, named, fmt.Errorf("--pid %d: %w", pid, err)
		}
		if i == 0 {
			own.all = append(own.all, p)
		} else {
			named.all = append(named.all, p)
		}
	}
	return own, named, nil
}

func (p *processes) start(ctx context.Context) { p.startAt = p.cpu(ctx) }

func (p *processes) cpu(ctx context.Context) (total time.Duration) {
	for _, each := range p.all {
		if times, err := each.TimesWithContext(ctx); err == nil {
			total += time.Duration((times.User + times.System) * float64(time.Second))
		}
	}
	return total
}

func (p *processes) cpuEach(ctx context.Context, reports int) time.Duration {
	return brief((p.cpu(ctx) - p.startAt) / time.Duration(max(1, reports)))
}

func (p *processes) megabytes(ctx context.Context) uint64 {
	var total uint64
	for _, each := range p.all {
		if memory, err := each.MemoryInfoWithContext(ctx); err == nil {
			total += memory.RSS
		}
	}
	return total / 1e6
}
