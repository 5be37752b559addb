// Package journal is the ordered, durable record of all that devices say, kept in one NATS
// JetStream stream, in-process or outside.
//
// It promises that a write which succeeded is on disk, that every reader sees the batches in the
// same order, that a durable consumer runs on one node at a time, and that nothing is removed
// before every durable consumer has committed it. A consumer may see a batch twice.
//
// Cursors and turns live in a roster beside the stream, not in JetStream consumers: those redeliver
// late after a restart, lose their order in a takeover, and would copy and decode each batch once
// for each reader.
package journal

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The consumers whose progress /health reports.
const (
	History = "history"
	State   = "state"
)

// Options say where the journal is.
type Options struct {
	URL          string // an outside NATS server or cluster; empty runs one in-process
	Dir          string // the in-process server's folder
	Replicas     int    // copies of a new stream; 0 is three in a cluster, and else one
	MaxSize      int64  // bytes; 0 fits the disk
	Node         string // this node's name
	Installation string // tells the database from every other
	Log          *slog.Logger
}

// Journal is one node's access to the journal.
type Journal struct {
	opts     Options
	log      *slog.Logger
	run      int32  // tells this process from every other, past or present
	id       string // tells this stream from every other
	embedded *embedded
	conn     *nats.Conn
	js       jetstream.JetStream
	stream   jetstream.Stream
	bucket   jetstream.KeyValue

	writer      writer
	tail        tail
	turns       turns
	usage       atomic.Pointer[usage]
	oldest      atomic.Pointer[arrival]
	connections atomic.Uint32

	refusedRenewals atomic.Int32 // of the claim, in a row

	stop    context.CancelFunc
	running sync.WaitGroup
	closed  sync.Once
}

// Open connects to the journal, and creates it if need be. ctx bounds only the opening.
func Open(ctx context.Context, opts Options) (*Journal, error) {
	if opts.MaxSize != 0 && opts.MaxSize < minSize {
		return nil, fmt.Errorf("journal.max_size must be at least %d MiB", minSize>>20)
	}
	j := &Journal{opts: opts, log: cmp.Or(opts.Log, slog.New(slog.DiscardHandler)), run: 1 + rand.Int32N(math.MaxInt32)}
	j.writer.init()
	j.tail.init()
	j.turns.init()
	for _, step := range []func(context.Context) error{j.connect, j.openStream, j.listen, j.refresh, j.round} {
		if err := step(ctx); err != nil {
			j.disconnect()
			return nil, fmt.Errorf("journal: %w", err)
		}
	}
	ctx, j.stop = context.WithCancel(context.WithoutCancel(ctx))
	j.running.Go(func() { j.write(ctx) })
	j.running.Go(j.writer.confirm)
	j.running.Go(func() { j.keepRoster(ctx) })
	j.running.Go(func() { j.keepStream(ctx) })
	return j, nil
}

// Close writes what is queued, saves this node's cursors and leaves. Stop the consumers first.
func (j *Journal) Close() {
	j.closed.Do(func() {
		j.stop()
		j.running.Wait()
		j.leave()
		j.disconnect()
	})
}

// Node returns this node's name.
func (j *Journal) Node() string { return j.opts.Node }

// Run returns what ConnectionID.Run gives for this process's connections.
func (j *Journal) Run() int32 { return j.run }

// NewConnectionID returns an id that no other connection has.
func (j *Journal) NewConnectionID() ConnectionID {
	return ConnectionID(int64(j.run)<<32 | int64(j.connections.Add(1)))
}

// Last returns the newest sequence that this node knows of.
func (j *Journal) Last() uint64 { return j.tail.newest() }
