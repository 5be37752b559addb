package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"odograph/api/fleet"
	"odograph/api/metrics"
	"odograph/service/blob"
	"odograph/service/fleet/alarm"
	"odograph/service/fleet/sink"
)

func (n *Node) wireSinks(ctx context.Context, alarms *alarm.Service) error {
	parts := sink.Parts{DB: n.db, Journal: n.journal, Alarms: alarms, Kafka: n.cfg.Kafka, Now: n.clock, Log: n.log}
	if n.cfg.Archive.Enabled {
		parts.Archive, parts.Retention = n.blobs, n.cfg.Archive.Retention
	}
	sinks, err := sink.New(ctx, parts)
	if err != nil {
		return err
	}
	n.run("sinks", sinks.Run)
	n.check(sinks.CheckLag)
	n.check(sinks.CheckGaps)
	n.metrics.MustRegister(metrics.Sinks(sinks))
	fleet.RegisterSinks(n.api, sinks)
	return nil
}

// openBlobs opens the store of uploads and the raw archive, and tries it.
func (n *Node) openBlobs(ctx context.Context) (err error) {
	if n.cfg.S3.URL != "" {
		return n.openBucket(ctx)
	}
	if n.blobs, err = blob.OpenFolder(cmp.Or(n.cfg.Files.Dir, filepath.Join(n.cfg.Data.Dir, "files"))); err == nil {
		n.onStop(n.blobs.Close)
		err = n.blobs.Check(ctx)
	}
	if err != nil {
		return fmt.Errorf("files.dir: the folder cannot be used: %w", err)
	}
	return nil
}

// openBucket refuses a bucket that does not answer only if it has never worked for this node:
// an outage of S3 must not keep the fleet from starting again.
func (n *Node) openBucket(ctx context.Context) (err error) {
	if n.blobs, err = blob.OpenS3(n.cfg.S3); err != nil {
		return err
	}
	n.onStop(n.blobs.Close)
	note := filepath.Join(n.cfg.Data.Dir, "bucket")
	if err = n.blobs.Check(ctx); err == nil {
		_ = os.WriteFile(note, []byte(n.cfg.S3.URL), 0o600) // without it the next start is only stricter
		return nil
	}
	if worked, _ := os.ReadFile(note); string(worked) == n.cfg.S3.URL && errors.Is(err, blob.ErrUnreachable) {
		n.log.Warn("the bucket of s3.url does not answer; uploads fail and the raw archive lags until it does", "error", err)
		return nil
	}
	return fmt.Errorf("s3.url: the bucket cannot be used: %w", err)
}
