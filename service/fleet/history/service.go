package history

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"iter"
	"math"
	"strconv"
	"time"

	"odograph/model"
	"odograph/service/fleet/live"
	"odograph/service/fleet/vehicle"
)

var (
	errBadCursor = model.Invalid("bad_cursor", "cursor must be the next of an earlier reply", "cursor 须为上一次响应中的 next")
	errBadRange  = model.Invalid("bad_range", "to is before from", "结束时间早于开始时间")
)

// Service reads history within the caller's scope.
type Service struct {
	store     Store
	vehicles  *vehicle.Service
	retention time.Duration
	now       model.Clock
}

// New returns the service. A retention of 0 keeps everything.
func New(s Store, vehicles *vehicle.Service, retention time.Duration, now model.Clock) *Service {
	return &Service{store: s, vehicles: vehicles, retention: retention, now: now}
}

// Range is a stretch of one vehicle's history, in report time.
type Range struct {
	VIN  string    `path:"vin"`
	From time.Time `query:"from" doc:"The first report time to include; the beginning if absent."`
	To   time.Time `query:"to" doc:"The last report time to include; the end if absent."`
}

// span is a Range that the caller may read.
type span struct {
	vehicle, from, to int64
	vin               string
}

func (s *Service) resolve(ctx context.Context, r Range) (span, error) {
	profile, err := s.vehicles.Lookup(ctx, live.PermissionVehicles, r.VIN)
	if err != nil {
		return span{}, err
	}
	sp := span{vehicle: profile.ID, vin: profile.VIN, from: max(r.From.UnixMilli(), 0), to: math.MaxInt64}
	if !r.To.IsZero() {
		sp.to = r.To.UnixMilli()
	}
	if !r.To.IsZero() && r.To.Before(r.From) {
		return span{}, errBadRange.At("to")
	}
	return sp, nil
}

func (s *Service) walk(ctx context.Context, sp span) iter.Seq2[Row, error] {
	return Walk(ctx, s.store, sp.vehicle, sp.from, sp.to)
}

// Page describes what Service.Page returns as JSON.
type Page struct {
	Items []map[string]any `json:"items" doc:"Reports as they were sent, oldest first, each with ts and receivedAt."`
	Next  *string          `json:"next" doc:"The cursor of the next page; null after the last."`
}

// Page returns a Page as JSON.
func (s *Service) Page(ctx context.Context, r Range, cursor string, limit int) ([]byte, error) {
	sp, err := s.resolve(ctx, r)
	if err != nil {
		return nil, err
	}
	after := Before(sp.from)
	if cursor != "" {
		resumed, err := parseCursor(cursor)
		if err != nil {
			return nil, err
		}
		if resumed.TS >= sp.from {
			after = resumed
		}
	}
	rows, err := s.store.Read(ctx, sp.vehicle, after, sp.to, limit+1)
	if err != nil {
		return nil, err
	}
	page := []byte(`{"items":[`)
	for i := range rows[:min(len(rows), limit)] {
		if i > 0 {
			page = append(page, ',')
		}
		page = rows[i].appendJSON(page)
	}
	next := "null"
	if len(rows) > limit {
		next = strconv.Quote(rows[limit-1].Place().cursor())
	}
	return append(page, `],"next":`+next+"}"...), nil
}

func (r *Row) appendJSON(dst []byte) []byte {
	dst = r.AppendJSON(dst)
	dst = append(dst[:len(dst)-1], `,"receivedAt":"`...)
	return append(time.UnixMilli(r.ReceivedAt).UTC().AppendFormat(dst, time.RFC3339Nano), `"}`...)
}

func (p Place) cursor() string {
	raw := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(p.TS)), uint64(p.Hash))
	return base64.RawURLEncoding.EncodeToString(raw)
}

func parseCursor(text string) (Place, error) {
	raw, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(raw) != 16 {
		return Place{}, errBadCursor.At("cursor")
	}
	return Place{TS: int64(binary.BigEndian.Uint64(raw)), Hash: int64(binary.BigEndian.Uint64(raw[8:]))}, nil
}
