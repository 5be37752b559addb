package vehicle

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"time"

	"odograph/cache"
	"odograph/model"
	"odograph/service/audit"
	"odograph/service/setting"
	"odograph/service/sheet"
	"odograph/service/store"
)

// The limits of an import.
const (
	MaxImportBytes = 256 << 20
	MaxImportRows  = 1_000_000
	importsKeptFor = 30 * 24 * time.Hour
)

var errImportBusy = model.Conflict("import_running", "another import is running; try again when it is done", "另一个导入正在进行，请稍后重试")

// ImportOptions say how to read a file, and what an import may do.
type ImportOptions struct {
	Wait              bool   `query:"wait" doc:"Reply when the import is done."`
	DryRun            bool   `query:"dryRun" doc:"Check and count, but change nothing."`
	OnlyNew           bool   `query:"onlyNew" doc:"Skip rows whose VIN is registered."`
	ReplaceSecrets    bool   `query:"replaceSecrets" doc:"Let the column secret replace the secrets of registered vehicles."`
	RegenerateSecrets bool   `query:"regenerateSecrets" doc:"Give a new random secret to each registered vehicle whose row has none."`
	Encoding          string `query:"encoding" maxLength:"40" doc:"Of a CSV file, such as gbk. UTF-8 by default."`
	DateOrder         string `query:"dateOrder" enum:"dmy,mdy" doc:"How to read 01/02/2027, if no other date in the file tells."`
	Zone              string `query:"tz" maxLength:"64" doc:"The time zone of dates that name none. By default the system's."`
}

// Importer runs imports, one at a time across all nodes. An import first reads and checks the whole
// file, and then makes its changes in one transaction, so one that fails or is killed changes nothing.
type Importer struct {
	*Service
	settings *setting.Service
	uploads  uploads
	slot     chan struct{} // held from when a file has arrived whole until its import ends
	queue    chan *importRun
}

// NewImporter returns an importer. Its Run does the work.
func NewImporter(s *Service, settings *setting.Service) *Importer {
	return &Importer{Service: s, settings: settings, slot: make(chan struct{}, 1), queue: make(chan *importRun, 1)}
}

// importRun is one import, from its upload to its end.
type importRun struct {
	*Service
	options  ImportOptions
	location *time.Location
	request  model.Request
	upload   *upload
	token    string // from which its secrets are derived; never stored

	result   Import
	progress progress
	titles   map[string]string // a column's name → its heading in the file

	started chan Import // gets the import once it has its id; closed at its end
	refusal error       // why it never started
}

// Start takes a CSV or XLSX file and returns its import, as begun or, with Wait, as ended.
func (im *Importer) Start(ctx context.Context, file io.Reader, options ImportOptions) (StartedImport, error) {
	location, err := im.settings.Zone(ctx, options.Zone)
	if err != nil {
		return StartedImport{}, err
	}
	run := &importRun{
		Service: im.Service, options: options, location: location, token: rand.Text(), started: make(chan Import, 1),
		request: model.Request{Caller: model.CallerOf(ctx), Language: model.RequestOf(ctx).Language},
	}
	if err := im.enqueue(run, file); err != nil {
		return StartedImport{}, err
	}
	var result Import
	select {
	case result = <-run.started:
	case <-ctx.Done(): // the node may have stopped before it began
		return StartedImport{}, ctx.Err()
	}
	if result.ID == 0 {
		return StartedImport{}, run.refusal
	}
	if options.Wait {
		select {
		case <-run.started:
			result = run.result
		case <-ctx.Done():
		}
	}
	audit.Record(ctx, fmt.Sprint("import ", result.ID), nil, map[string]any{
		"state": result.State, "options": options, "created": result.Created, "updated": result.Updated,
	})
	reply := StartedImport{Import: result}
	if !options.DryRun && (result.State == importRunning || result.Secrets > 0) {
		reply.SecretsToken = run.token
	}
	return reply, nil
}

func (im *Importer) enqueue(run *importRun, file io.Reader) (err error) {
	if run.upload, err = im.uploads.receive(file); err != nil {
		return err
	}
	select {
	case im.slot <- struct{}{}:
		im.queue <- run
		return nil
	default:
		run.upload.discard()
		return errImportBusy
	}
}

// Run works off imports until ctx ends, which rolls back the one under way.
func (im *Importer) Run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case run := <-im.queue:
			run.underLock(model.WithRequest(ctx, &run.request))
			run.upload.discard()
			<-im.slot // before the end shows, so that whoever sees it can start the next
			run.progress.stop()
			close(run.started)
		}
	}
}

func (r *importRun) underLock(ctx context.Context) {
	defer func() {
		if cause := recover(); cause != nil { // a file must not be able to stop the node
			r.refusal = fmt.Errorf("import: panic: %v", cause)
			r.fail(ctx, r.refusal)
		}
	}()
	r.refusal = r.cache.WithLock(ctx, cache.LockKey("import", "vehicles"), r.work)
	if errors.Is(r.refusal, cache.ErrLocked) {
		r.refusal = errImportBusy
	}
}

// work returns an error only if the import never started. Later ones are part of its result.
func (r *importRun) work(ctx context.Context) error {
	reader, err := r.open(sheet.DateOrder(r.options.DateOrder))
	if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }()
	r.result = Import{
		UserID: r.request.Caller.UserID, State: importRunning, DryRun: r.options.DryRun, TokenHash: hashToken(r.token),
		Errors: []RowError{}, IgnoredColumns: append([]string{}, reader.Unknown()...),
	}
	err = r.db.Tx(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.Where("created_at < ?", r.now().UTC().Add(-importsKeptFor)).Delete(&Import{}).Error, tx.Create(&r.result).Error)
	})
	if err != nil {
		return err
	}
	r.progress.start(ctx, r.cache, r.result.ID)
	r.started <- r.result
	if err := r.readAndApply(ctx, reader); err != nil {
		r.fail(ctx, err)
	}
	return nil
}

// errRows ends an import whose errors are already noted.
var errRows = errors.New("rows have errors")

func (r *importRun) readAndApply(ctx context.Context, reader *sheet.Reader) error {
	rows, err := newScratch()
	if err != nil {
		return err
	}
	defer rows.discard()
	if err := r.read(ctx, reader, rows); err != nil {
		return err
	}
	if r.options.DryRun || r.result.ErrorCount > 0 {
		if err := r.apply(ctx, rows, nil); err != nil {
			return err
		}
		return r.db.Tx(ctx, func(tx *store.Tx) error { return r.finish(tx, importDone) })
	}
	return r.write(ctx, func(e *edit) error {
		if err := r.apply(ctx, rows, e); err != nil {
			return err
		}
		r.result.Version = e.version
		return r.finish(e.tx, importDone) // in the same transaction, so that the record is true after a crash
	})
}

func (r *importRun) finish(tx *store.Tx, state string) error {
	r.result.State, r.result.FinishedAt = state, new(r.now().UTC().Truncate(time.Millisecond))
	if r.result.DryRun || r.result.Secrets == 0 {
		r.result.TokenHash = ""
	}
	return tx.Rewrite(&r.result)
}

func (r *importRun) fail(ctx context.Context, cause error) {
	if ctx.Err() != nil {
		cause = errInterrupted
	}
	if !errors.Is(cause, errRows) {
		r.note(0, "", store.Explain(cause))
		r.log.Warn("an import failed", "import", r.result.ID, "error", cause)
	}
	r.result.State, r.result.Counts = importFailed, Counts{}
	r.result.sortErrors()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if r.result.ID != 0 { // if this fails too, the import shows as interrupted
		_ = r.db.Tx(ctx, func(tx *store.Tx) error { return r.finish(tx, importFailed) })
	}
}
