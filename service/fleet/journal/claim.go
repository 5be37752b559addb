package journal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"odograph/model"
	"odograph/service/store"
)

const (
	claimGap = time.Second
	// claimLife is how long another journal's claim must stand still before it counts as abandoned.
	claimLife = 5 * claimGap
)

// claim is the database's one row that says which journal feeds it. Nodes with one database and
// two journals would each show a different fleet, and skip each other's reports.
type claim struct {
	ID       int
	Journal  string
	Node     string // the last to renew it
	Beat     int64  // changes with each renewal; 0 after an orderly stop
	Consumed uint64 // every consumer had committed this sequence
	Used     uint64 // the journal had got this far
}

func (claim) TableName() string { return "journal_claims" }

// Claim ties the database to this journal, and has the outbox deliver to it. It refuses while a node
// with another journal is running, or if the journal is not this database's. Call it before anything
// reads or writes, and then run KeepClaim.
func (j *Journal) Claim(ctx context.Context, db *store.DB) error {
	if err := j.checkOwner(ctx, db); err != nil {
		return fmt.Errorf("journal: %w", err)
	}
	for {
		var held claim
		if err := db.Query(ctx).Take(&held).Error; err != nil {
			return err
		}
		if held.Journal != j.identity() {
			if taken, err := j.takeClaim(ctx, db, held); err != nil {
				return err
			} else if !taken {
				continue
			}
		}
		db.DeliverTo(j.relay)
		return j.outrun(ctx, held.Consumed, held.Used)
	}
}

// identity tells an in-process journal also from a copy of its folder.
func (j *Journal) identity() string {
	if j.embedded == nil {
		return j.id
	}
	host, _ := os.Hostname()
	dir, _ := filepath.Abs(j.opts.Dir)
	return fmt.Sprintf("%s/%x", j.id, xxhash.Sum64String(host+" "+dir))
}

func (j *Journal) takeClaim(ctx context.Context, db *store.DB, held claim) (taken bool, err error) {
	// Only one node can have an SQLite file open.
	for end := time.Now().Add(claimLife); db.MySQL && held.Beat != 0 && time.Now().Before(end) && store.Pause(ctx, claimGap/4); {
		var now claim
		if err := db.Query(ctx).Take(&now).Error; err != nil || now.Journal == j.identity() {
			return false, err
		}
		if now.Beat != held.Beat && now.Beat != 0 {
			return false, errOtherJournal(now.Node)
		}
		held = now
	}
	err = db.Tx(ctx, func(tx *store.Tx) error {
		update := tx.Model(&held).Where("journal = ? AND beat = ?", held.Journal, held.Beat).
			Updates(map[string]any{"journal": j.identity(), "node": j.opts.Node, "beat": 1})
		taken = update.RowsAffected == 1
		return update.Error
	})
	return taken, err
}

func errOtherJournal(node string) error {
	return fmt.Errorf("the node %q uses this database with another journal, so the two would show different fleets; "+
		"give every node the same nats.url, or each its own database", node)
}

// KeepClaim renews the claim until ctx ends, and fails if another journal has taken it.
func (j *Journal) KeepClaim(ctx context.Context, db *store.DB) error {
	var noted [2]uint64
	for ; ctx.Err() == nil; store.Pause(ctx, claimGap) {
		_, consumed := j.slowest()
		now := [2]uint64{consumed, j.Last()}
		if !db.MySQL && now == noted {
			continue
		}
		switch lost, err := j.renewClaim(ctx, db, 1+rand.Int64N(math.MaxInt64-1), consumed); {
		case lost != nil:
			return lost
		case err == nil:
			noted = now
			j.refusedRenewals.Store(0)
		case db.Down():
			j.refusedRenewals.Store(0)
		default:
			j.refusedRenewals.Add(1)
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	var beat int64
	if j.embedded == nil {
		beat = 1 // other nodes may live on
	}
	_, consumed := j.slowest()
	_, _ = j.renewClaim(ctx, db, beat, consumed) // at worst the next journal waits for claimLife
	return nil
}

// DatabaseRefusesWrites tells whether the database answers, but has refused several renewals in a row.
func (j *Journal) DatabaseRefusesWrites() bool { return j.refusedRenewals.Load() >= 3 }

func (j *Journal) renewClaim(ctx context.Context, db *store.DB, beat int64, consumed uint64) (lost, err error) {
	err = db.Tx(ctx, func(tx *store.Tx) error {
		var held claim
		if err := tx.Locked().Take(&held).Error; err != nil {
			return err
		}
		if held.Journal != j.identity() {
			lost = errOtherJournal(held.Node)
			return nil
		}
		held.Node, held.Beat = j.opts.Node, beat
		held.Consumed, held.Used = max(held.Consumed, consumed), max(held.Used, j.Last())
		return tx.Rewrite(&held)
	})
	return lost, err
}

// relay writes outbox messages, each as one entry.
func (j *Journal) relay(ctx context.Context, messages []store.Message) error {
	kinds := map[string]Kind{model.TopicRegistry: KindVehicleChange, model.TopicCommand: KindCommand}
	var es Entries
	for i, m := range messages {
		kind, known := kinds[m.Topic]
		if !known {
			return errors.New("the outbox holds the topic " + m.Topic + ", which this version does not know")
		}
		es = append(es.head(kind, 0, "", time.Now().UnixMilli(), len(m.Payload)), m.Payload...)
		if i+1 == len(messages) || len(es)+len(messages[i+1].Payload) > batchSize {
			if err := j.Write(ctx, es); err != nil {
				return err
			}
			es = es[:0]
		}
	}
	for _, m := range slices.Backward(messages) {
		if m.Topic == model.TopicRegistry {
			return j.noteRegistry(ctx, m.Payload)
		}
	}
	return nil
}
