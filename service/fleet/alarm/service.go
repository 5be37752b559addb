// Package alarm owns rules, fences and the alarms that they raise, and tells people of those.
//
// It promises that a rule holds for every report acknowledged after it was saved, that a late report
// changes no alarm, and that each alarm is raised and cleared once, whichever node or store fails.
// A notification is sent at least once, unless its cap puts it into a summary.
package alarm

import (
	"context"
	"log/slog"
	"sync"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/live"
	"odograph/service/fleet/vehicle"
	"odograph/service/notify"
	"odograph/service/store"
)

// The permissions of alarms. Rules and fences have the usual four each.
const (
	PermList        = "alarm:list"
	PermAcknowledge = "alarm:edit"
	PermRuleList    = "rule:list"
	FeedAccess      = PermList + "|" + live.PermissionScreen
)

// Organisation is what rules need to know of people. The admin side, which this one cannot import, provides it.
type Organisation interface {
	Depts(ctx context.Context) (*model.DeptTree, error)
	CheckDept(ctx context.Context, permission string, id int64) error
	User(ctx context.Context, id int64) (model.User, error)
	Rights(ctx context.Context, user model.User) (*model.Caller, error)
}

// Parts are what the service is built on.
type Parts struct {
	DB           *store.DB
	Journal      *journal.Journal
	View         *live.View
	Vehicles     *vehicle.Service
	Organisation Organisation
	// RightsVersion rises whenever users, roles or departments may have changed.
	RightsVersion func() int64
	NormalEmail   func(text string) (string, error)
	NormalPhone   func(text, region string) (string, error)
	Sender        *notify.Sender
	Config        model.Config
	Now           model.Clock
	Log           *slog.Logger
}

// Service is one node's access to alarms.
type Service struct {
	Parts
	pace     *journal.Pace
	totals   *store.Totals
	changing sync.Mutex // so that those who wait hold no connection, which the one at work may need
}

// New returns the service. Every node runs both Run and MarkAlarming.
func New(parts Parts) *Service {
	return &Service{Parts: parts, pace: journal.NewPace(parts.Journal), totals: store.NewTotals()}
}

// changeRules runs a change to rules or fences. Such changes run one at a time, and the consumer
// sees each before it takes in another report.
func (s *Service) changeRules(ctx context.Context, work func(tx *store.Tx) error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	return s.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := tx.Exec("UPDATE versions SET version = version + 1 WHERE name = 'rules'").Error; err != nil {
			return err
		}
		return work(tx)
	})
}

// poll reads one number, past GORM and its count of statements.
func (s *Service) poll(ctx context.Context, query string) (number int64, err error) {
	if s.DB.Down() {
		return 0, model.ErrDatabaseDown
	}
	err = s.DB.SQL.QueryRowContext(ctx, query).Scan(&number)
	return number, err
}
