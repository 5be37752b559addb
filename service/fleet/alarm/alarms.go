package alarm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

const maxValueBytes = 128

// What cleared an alarm.
const (
	byCondition = "condition"
	byRule      = "rule"
	byVehicle   = "vehicle"
	byUser      = "user"
)

var (
	errNoAlarm   = model.NotFound("alarm_not_found", "there is no such alarm", "告警不存在")
	alarmListing = store.Listing{Search: []string{"rule_name", "subject"}, Default: "-raisedAt", Sorts: map[string]string{"raisedAt": "raised_at"}}
)

// Alarm is one time that a rule held for a vehicle.
type Alarm struct {
	ID        int64  `json:"id" gorm:"autoIncrement:false"`
	VehicleID int64  `json:"-"`
	VIN       string `json:"vin" gorm:"column:vin"`
	Plate     string `json:"plate" gorm:"-"`
	DeptID    int64  `json:"deptId" doc:"The vehicle's."`
	RuleID    int64  `json:"ruleId"`
	RuleName  string `json:"ruleName"`
	Kind      string `json:"kind" enum:"threshold,offline,enter,leave,plan,insurance"`
	Severity  string `json:"severity" enum:"info,warning,critical"`
	Subject   string `json:"subject" doc:"The name of the field or the fence."`
	Value     string `json:"value" doc:"The field's value; or the time of the last report, or of the plan's or insurance's end."`

	Lat      *float64  `json:"lat,omitempty"`
	Lon      *float64  `json:"lon,omitempty"`
	RaisedAt time.Time `json:"raisedAt" doc:"In report time."`

	ClearedAt     *time.Time `json:"clearedAt"`
	ClearedBy     string     `json:"clearedBy,omitempty" enum:"condition,rule,vehicle,user" doc:"The condition ended, the rule was switched off or deleted, it no longer covers the vehicle, or someone cleared it by hand."`
	ClearedChange int64      `json:"-"`

	AcknowledgedAt *time.Time `json:"acknowledgedAt"`
	AcknowledgedBy string     `json:"acknowledgedBy"`
	Note           string     `json:"note"`
}

// AlarmQuery filters the list of alarms.
type AlarmQuery struct {
	model.ListQuery
	VIN      string    `query:"vin" maxLength:"32"`
	RuleID   int64     `query:"ruleId"`
	Kind     string    `query:"kind" enum:"threshold,offline,enter,leave,plan,insurance"`
	Severity string    `query:"severity" enum:"info,warning,critical"`
	State    string    `query:"state" enum:"open,new,cleared,unacknowledged" doc:"new is open and not acknowledged."`
	From     time.Time `query:"from" doc:"Raised at or after."`
	To       time.Time `query:"to" doc:"Raised at or before."`
}

var inState = map[string]string{
	"open": "cleared_change = 0", "new": "cleared_change = 0 AND acknowledged_at IS NULL",
	"cleared": "cleared_change <> 0", "unacknowledged": "acknowledged_at IS NULL",
}

// Alarms lists the alarms of the vehicles in the caller's scope.
func (s *Service) Alarms(ctx context.Context, q AlarmQuery) (model.Page[Alarm], error) {
	if q.Walk == nil || q.Walk.After == nil { // an export waits once
		s.pace.Await(ctx)
	}
	query := inScope(ctx, s.DB.Query(ctx), PermList)
	if q.VIN != "" {
		// A vehicle that is unknown, or not the caller's, has the id 0 and so no alarms.
		profile, err := s.Vehicles.Lookup(ctx, PermList, q.VIN)
		if err != nil && !model.IsNotFound(err) {
			return model.Page[Alarm]{}, err
		}
		query = query.Where("vehicle_id = ?", profile.ID)
	}
	if q.State != "" {
		query = query.Where(inState[q.State])
	}
	query = store.Filter(store.Filter(store.Filter(query, "rule_id = ?", q.RuleID), "kind = ?", q.Kind), "severity = ?", q.Severity)
	query = store.Filter(store.Filter(query, "raised_at >= ?", q.From.UTC()), "raised_at <= ?", q.To.UTC())
	listing := alarmListing
	if q.State == "" { // an alarm's state changes too often
		listing.Totals = s.totals
	}
	page, err := store.List[Alarm](query, q.ListQuery, listing)
	if err != nil {
		return page, err
	}
	return page, s.addPlates(ctx, page.Items)
}

// Alarm reads one alarm.
func (s *Service) Alarm(ctx context.Context, id int64) (Alarm, error) {
	s.pace.Await(ctx)
	found, err := s.find(ctx, inScope(ctx, s.DB.Query(ctx), PermList).Where("id = ?", id))
	if err != nil || len(found) == 0 {
		return Alarm{}, cmp.Or(err, error(errNoAlarm))
	}
	return found[0], nil
}

func (s *Service) find(ctx context.Context, query *gorm.DB) ([]Alarm, error) {
	found := []Alarm{}
	if err := query.Find(&found).Error; err != nil {
		return nil, err
	}
	return found, s.addPlates(ctx, found)
}

func (s *Service) addPlates(ctx context.Context, alarms []Alarm) error {
	if len(alarms) == 0 {
		return nil
	}
	ids, plates := make([]int64, len(alarms)), map[int64]string{}
	for i, a := range alarms {
		ids[i] = a.VehicleID
	}
	var id int64
	var plate string
	err := s.DB.EachRow(ctx, "SELECT id, plate FROM vehicles WHERE id IN ?", []any{ids}, []any{&id, &plate}, func() error {
		plates[id] = plate
		return nil
	})
	for i := range alarms {
		alarms[i].Plate = plates[alarms[i].VehicleID]
	}
	return err
}

// Acknowledgement says that somebody has seen some alarms.
type Acknowledgement struct {
	IDs  []int64 `json:"ids" minItems:"1" maxItems:"500"`
	Note string  `json:"note,omitempty" maxLength:"255"`
}

// Acknowledge notes who saw the alarms first. If any of them is not the caller's, it changes none.
func (s *Service) Acknowledge(ctx context.Context, in Acknowledgement) error {
	ids := slices.Compact(slices.Sorted(slices.Values(in.IDs)))
	err := s.DB.Tx(ctx, func(tx *store.Tx) error {
		var found int64
		if err := inScope(ctx, tx.Model(&Alarm{}), PermAcknowledge).Where("id IN ?", ids).Count(&found).Error; err != nil {
			return err
		}
		if int(found) != len(ids) {
			return errNoAlarm
		}
		return tx.Model(&Alarm{}).Where("id IN ? AND acknowledged_at IS NULL", ids).
			Updates(Alarm{AcknowledgedAt: new(s.Now().UTC().Truncate(time.Millisecond)), AcknowledgedBy: model.CallerOf(ctx).Username, Note: in.Note}).Error
	})
	if err == nil {
		audit.Record(ctx, fmt.Sprintf("%d alarms", len(ids)), nil, in)
	}
	return err
}

// Prune deletes the alarms that were cleared over some days ago, but for those that a notification still has to tell of.
func (s *Service) Prune(ctx context.Context, days int) (deleted int64, err error) {
	before := s.Now().UTC().AddDate(0, 0, -days)
	return s.DB.DeleteInSteps(ctx, "alarms", "id",
		"raised_at < ? AND cleared_at < ? AND id NOT IN (SELECT alarm_id FROM alarm_notices WHERE state = ?)", before, before, statePending)
}
