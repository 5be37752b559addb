package cli

import (
	"context"
	"path/filepath"

	"odograph/service/fleet/journal"
)

type devices struct {
	journal *journal.Journal
}

func (n *Node) wireJournal(ctx context.Context) (err error) {
	n.journal, err = journal.Open(ctx, journal.Options{
		URL: n.cfg.NATS.URL, Replicas: n.cfg.NATS.Replicas, Dir: filepath.Join(n.cfg.Data.Dir, "journal"),
		MaxSize: int64(n.cfg.Journal.MaxSize), Node: n.name, Log: n.log,
	})
	if err != nil {
		return err
	}
	n.onStop(n.journal.Close)
	if err := n.journal.Claim(ctx, n.db); err != nil {
		return err
	}
	n.run("journal claim", func(ctx context.Context) error { return n.journal.KeepClaim(ctx, n.db) })
	n.check(n.journal.Check)
	return nil
}

func (n *Node) wireDevices(context.Context) error { return nil }
