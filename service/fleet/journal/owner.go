package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"odograph/service/store"
)

// ownerKey is followed by the stream's id, so that a new stream has no owner.
const ownerKey = "owner."

// owner says whose vehicle ids the entries bear. In another database, or in a backup from before a
// vehicle was registered, its id is or will be another vehicle's, which would get its reports.
type owner struct {
	Installation string `json:"installation"`
	Registry     int64  `json:"registry"` // its version at the last start or relayed change
}

// checkOwner refuses a database that does not know all the vehicles that the journal does.
func (j *Journal) checkOwner(ctx context.Context, db *store.DB) error {
	held := owner{Installation: j.opts.Installation}
	if stored, err := j.bucket.Get(ctx, ownerKey+j.id); err == nil {
		if err := json.Unmarshal(stored.Value(), &held); err != nil {
			return err
		}
	} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
		return err
	}
	var registry int64
	if err := db.Query(ctx).Raw(store.ReadRegistryVersion).Scan(&registry).Error; err != nil {
		return err
	}
	discard := "delete the stream " + streamName + " on the NATS server"
	if j.embedded != nil {
		discard = "remove " + j.opts.Dir
	}
	switch {
	case held.Installation != j.opts.Installation:
		return fmt.Errorf("the journal belongs to another database, whose reports would go to the wrong vehicles; "+
			"name that database, or a NATS server or account of this one's own, or %s", discard)
	case registry < held.Registry:
		return fmt.Errorf("the database is older than the journal, as after a restore, so reports could go to the wrong vehicles; "+
			"to go on without what the journal holds, %s", discard)
	}
	return j.noteOwner(ctx, registry)
}

// noteRegistry records that the journal has a change of the registry.
func (j *Journal) noteRegistry(ctx context.Context, changes []byte) error {
	var relayed struct{ Version int64 }
	if err := json.Unmarshal(changes, &relayed); err != nil {
		return err
	}
	return j.noteOwner(ctx, relayed.Version)
}

func (j *Journal) noteOwner(ctx context.Context, registry int64) error {
	text, _ := json.Marshal(owner{j.opts.Installation, registry}) // a text and a number cannot fail
	_, err := j.bucket.Put(ctx, ownerKey+j.id, text)
	return err
}
