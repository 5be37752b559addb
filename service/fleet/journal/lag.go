package journal

import (
	"cmp"
	"context"
	"errors"
	"time"

	"odograph/model"
)

// Anyone may read these, so they name no address and repeat no inner error.
var (
	problemUnreachable = model.Unavailable("journal_unreachable",
		"the journal's NATS server does not answer, so reports are refused", "上报日志的 NATS 服务无响应，上报数据将被拒收")
	problemFailing = model.Unavailable("journal_unavailable",
		"the journal cannot be written, so reports are refused; the server's log has the cause", "上报日志无法写入，上报数据将被拒收；原因见服务器日志")
	problemDiskFull = model.Unavailable("journal_disk_full",
		"the journal's disk is full, so reports are refused until it has room", "上报日志所在磁盘已满，腾出空间前上报数据将被拒收")
	problemFull = model.Unavailable("journal_full",
		"the journal has reached journal.max_size, so reports are refused until the consumer %q catches up",
		"上报日志已达到 journal.max_size，消费者 %q 赶上之前上报数据将被拒收")
	problemFilling = model.Unavailable("journal_filling",
		"the journal is %d%% full; the consumer %q lags most", "上报日志已用 %d%%，消费者 %q 落后最多")
)

// arrival is when the earliest entry of a batch arrived.
type arrival struct {
	seq uint64
	at  time.Time
}

// Check is the journal's model.HealthCheck. The backlog counts batches.
func (j *Journal) Check(ctx context.Context, health *model.Health) *model.Error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	health.HistoryThrough = time.Now().UTC()
	// Only the stream knows what other nodes have acknowledged.
	reachable := j.embedded != nil || j.refresh(ctx) == nil
	last, cursors := j.Last(), j.turns.cursors()
	reached := min(last, max(min(cursors[History].Reached, cursors[State].Reached), j.usage.Load().first-1))
	if health.HistoryBacklog = int64(last - reached); !reachable {
		health.HistoryBacklog = max(health.HistoryBacklog, 1)
	}
	if health.HistoryBacklog > 0 {
		health.HistoryThrough = j.arrivalOf(ctx, reached+1).UTC()
	} else {
		j.oldest.Store(&arrival{at: health.HistoryThrough})
	}
	if !reachable {
		return problemUnreachable
	}
	return j.problem()
}

func (j *Journal) problem() *model.Error {
	u := j.usage.Load()
	laggard, _ := j.slowest()
	switch failure := cmp.Or(u.diskFull(), j.Failure()); {
	case errors.Is(failure, errDiskFull):
		return problemDiskFull
	case errors.Is(failure, errFull):
		return problemFull.With(laggard)
	case failure != nil:
		return problemFailing
	case u.fullerThan(0.5):
		return problemFilling.With(100*u.bytes/u.limit, laggard)
	}
	return nil
}

// arrivalOf returns the instant before anything in a batch arrived, or the last answer if it cannot be read.
func (j *Journal) arrivalOf(ctx context.Context, seq uint64) time.Time {
	known := *cmp.Or(j.oldest.Load(), &arrival{at: time.Unix(0, 0)})
	if known.seq == seq {
		return known.at
	}
	run, _, _ := j.tail.after(seq-1, 1)
	if len(run) == 0 {
		run, _ = j.fetch(ctx, seq, 1)
	}
	if len(run) == 0 || len(run[0].Entries) == 0 {
		return known.at
	}
	earliest := run[0].Entries[0].At
	for i := range run[0].Entries {
		earliest = min(earliest, run[0].Entries[i].At)
	}
	known = arrival{seq, time.UnixMilli(earliest - 1)}
	j.oldest.Store(&known)
	return known.at
}

// Stats describe the journal as this node last saw it.
type Stats struct {
	Bytes, Limit int64
	Queued       int               // batches that wait to be written
	Behind       map[string]uint64 // batches that each consumer has yet to reach
	Failing      bool
}

// Stats does no I/O.
func (j *Journal) Stats() Stats {
	last, u := j.Last(), j.usage.Load()
	stats := Stats{Bytes: u.bytes, Limit: u.limit, Behind: map[string]uint64{}, Failing: j.Failure() != nil}
	for name, at := range j.turns.cursors() {
		stats.Behind[name] = last - min(last, max(at.Reached, u.first-1))
	}
	j.writer.mu.Lock()
	defer j.writer.mu.Unlock()
	stats.Queued = len(j.writer.queue)
	return stats
}
