package sink

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

var (
	errNoGap   = model.NotFound("gap_not_found", "there is no such gap", "缺口不存在")
	gapListing = store.Listing{Search: []string{"sink"}, Default: "-from", Sorts: map[string]string{"from": "from_time"}}
)

// Gap is a time for which a sink may lack data, because it was skipped forward.
type Gap struct {
	ID             int64      `json:"id"`
	Sink           string     `json:"sink" enum:"kafka,archive"`
	From           time.Time  `json:"from" gorm:"column:from_time" doc:"By time of arrival."`
	To             time.Time  `json:"to" gorm:"column:to_time"`
	AcknowledgedAt *time.Time `json:"acknowledgedAt" doc:"Until then /health is degraded. A gap that grows has to be acknowledged again."`
	AcknowledgedBy string     `json:"acknowledgedBy"`
	AfterSeq       uint64     `json:"-"`
	ThroughSeq     uint64     `json:"-"`
}

// TableName is the table of gaps.
func (Gap) TableName() string { return "sink_gaps" }

// Gaps lists the gaps, which concern the whole installation and no department.
func (s *Service) Gaps(ctx context.Context, q model.ListQuery) (model.Page[Gap], error) {
	return store.List[Gap](s.DB.Query(ctx), q, gapListing)
}

// Acknowledge notes who saw a gap first, which ends its alarm.
func (s *Service) Acknowledge(ctx context.Context, id int64) error {
	var gap Gap
	if err := s.DB.Query(ctx).Take(&gap, id).Error; err != nil {
		return store.Found(err, errNoGap)
	}
	audit.Record(ctx, fmt.Sprintf("gap of %s from %s", gap.Sink, gap.From.Format(time.RFC3339)), nil, nil)
	defer s.look(ctx)
	return s.DB.Write(ctx, func(query *gorm.DB) error {
		return query.Model(&gap).Where("acknowledged_at IS NULL").
			Updates(Gap{AcknowledgedAt: new(s.Now().UTC().Truncate(time.Millisecond)), AcknowledgedBy: model.CallerOf(ctx).Username}).Error
	})
}

// copyGaps brings the journal's record of a sink's gaps into the database. Any node may, at any time.
func (s *Service) copyGaps(ctx context.Context, name string) error {
	gaps, err := s.Journal.Gaps(ctx, name)
	if err != nil {
		return err
	}
	for _, gap := range gaps {
		if gap.Through <= s.copied[name].Through {
			continue
		}
		err := s.DB.Tx(ctx, func(tx *store.Tx) error {
			row := Gap{Sink: name, From: gap.From, To: gap.To, AfterSeq: gap.After, ThroughSeq: gap.Through}
			if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&row).Error; err != nil {
				return err
			}
			return tx.Model(&Gap{}).Where("sink = ? AND after_seq = ? AND through_seq < ?", name, gap.After, gap.Through).
				Updates(map[string]any{"through_seq": gap.Through, "to_time": gap.To, "acknowledged_at": nil, "acknowledged_by": ""}).Error
		})
		if err != nil {
			return err
		}
		s.copied[name] = gap
	}
	return nil
}

func (s *Service) openGaps(ctx context.Context) (map[string]int, error) {
	open := map[string]int{}
	var name string
	var count int
	return open, s.DB.EachRow(ctx, "SELECT sink, COUNT(*) FROM sink_gaps WHERE acknowledged_at IS NULL GROUP BY sink", nil, []any{&name, &count}, func() error {
		open[name] = count
		return nil
	})
}
