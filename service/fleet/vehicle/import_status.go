package vehicle

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

const (
	importRunning = "running"
	importDone    = "done"
	importFailed  = "failed"

	maxErrorsKept = 1000
	progressEvery = 250 * time.Millisecond
	progressTTL   = 15 * time.Second
)

var (
	errNoImport    = model.NotFound("import_not_found", "there is no such import", "导入任务不存在")
	errInterrupted = model.Unavailable("import_interrupted", "the import was interrupted and changed nothing; start it again", "导入被中断，未作任何更改，请重新导入")
)

// Import is the record of an import. One that failed changed nothing.
type Import struct {
	ID     int64  `json:"id"`
	State  string `json:"state" enum:"running,done,failed"`
	DryRun bool   `json:"dryRun"`
	Total  int    `json:"total" doc:"Rows in the file."`
	Counts
	ErrorCount     int        `json:"errorCount"`
	Errors         []RowError `json:"errors" gorm:"serializer:json" doc:"At most 1,000."`
	IgnoredColumns []string   `json:"ignoredColumns" gorm:"serializer:json"`
	Progress       *Progress  `json:"progress,omitempty" gorm:"-"`
	CreatedAt      time.Time  `json:"createdAt"`
	FinishedAt     *time.Time `json:"finishedAt,omitempty"`

	UserID    int64  `json:"-"`
	Version   int64  `json:"-"` // of the registry, as the import left it
	TokenHash string `json:"-"` // empty when there are no secrets left to download
}

// TableName is the table of imports.
func (Import) TableName() string { return "vehicle_imports" }

// Counts say what an import did, or in a dry run would do.
type Counts struct {
	Created       int `json:"created"`
	Updated       int `json:"updated"`
	Unchanged     int `json:"unchanged"`
	FleetsCreated int `json:"fleetsCreated"`
	NonStandard   int `json:"nonStandard" doc:"New vehicles whose VIN is not a valid 17-character one."`
	Secrets       int `json:"secrets" doc:"How many were generated."`
}

// StartedImport is the reply to whoever started an import.
type StartedImport struct {
	Import
	SecretsToken string `json:"secretsToken,omitempty" doc:"Downloads the generated secrets, once. It is shown only here."`
}

// RowError is a fault in a file.
type RowError struct {
	Row     int    `json:"row" doc:"As a spreadsheet numbers it; 0 for the whole import."`
	Column  string `json:"column,omitempty" doc:"Its heading, as the file spells it."`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (i *Import) sortErrors() {
	slices.SortStableFunc(i.Errors, func(a, b RowError) int { return a.Row - b.Row })
}

// note adds a fault to the result. column is a column's name, or empty.
func (r *importRun) note(line int, column string, fault *model.Error) {
	if title, known := r.titles[column]; known {
		column = title
	}
	if r.result.ErrorCount++; len(r.result.Errors) < maxErrorsKept || line == 0 {
		r.result.Errors = append(r.result.Errors, RowError{line, column, fault.Code, model.Clip(fault.Message(r.request.Language), 1000)})
	}
}

// Progress is how far a running import has come.
type Progress struct {
	Phase string `json:"phase" enum:"reading,applying"`
	Rows  int64  `json:"rows" doc:"Done in this phase."`
	Of    int64  `json:"of" doc:"0 while the file is being read."`
}

// progress tells other nodes of a running import through Redis: its transaction is hidden from them.
// The key is also the sign that the import's node lives.
type progress struct {
	rows, of atomic.Int64
	cancel   context.CancelFunc
	teller   sync.WaitGroup
}

func (p *progress) start(ctx context.Context, caches *cache.Client, id int64) {
	ctx = context.WithoutCancel(ctx)
	tell := func() {
		now := Progress{"reading", p.rows.Load(), p.of.Load()}
		if now.Of > 0 {
			now.Phase = "applying"
		}
		data, _ := json.Marshal(now)
		_ = caches.Volatile(func(r redis.UniversalClient) error { return r.Set(ctx, cache.ImportKey(id), data, progressTTL).Err() })
	}
	tell()
	var telling context.Context
	telling, p.cancel = context.WithCancel(ctx)
	p.teller.Go(func() {
		store.Every(telling, progressEvery, tell)
		_ = caches.Volatile(func(r redis.UniversalClient) error { return r.Unlink(ctx, cache.ImportKey(id)).Err() })
	})
}

func (p *progress) stop() {
	if p.cancel != nil {
		p.cancel()
		p.teller.Wait()
	}
}

// Get returns one of the caller's own imports, whichever node runs it.
func (im *Importer) Get(ctx context.Context, id int64) (Import, error) {
	result, abandoned, err := im.look(ctx, id)
	if abandoned {
		time.Sleep(3 * progressEvery) // a living node soon puts back a key that Redis lost
		result, abandoned, err = im.look(ctx, id)
	}
	if abandoned {
		message := errInterrupted.Message(model.RequestOf(ctx).Language)
		result.State, result.ErrorCount, result.Errors = importFailed, 1, []RowError{{Code: errInterrupted.Code, Message: message}}
	}
	return result, err
}

// look reads the progress before the record, which is written before the progress goes.
func (im *Importer) look(ctx context.Context, id int64) (result Import, abandoned bool, err error) {
	data, progressErr := im.cache.Get(cache.ImportKey(id))
	if result, err = im.own(ctx, id); err != nil {
		return result, false, err
	}
	if progressErr == nil && json.Unmarshal(data, &result.Progress) == nil {
		result.State, result.FinishedAt = importRunning, nil // until caches are told and the lock is free
	}
	return result, result.State == importRunning && errors.Is(progressErr, redis.Nil), nil
}

func (im *Importer) own(ctx context.Context, id int64) (result Import, err error) {
	err = im.db.Query(ctx).Where("id = ? AND user_id = ?", id, model.CallerOf(ctx).UserID).Take(&result).Error
	return result, store.Found(err, errNoImport)
}
