package fleet

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/alarm"
)

// AlarmChanges is a stretch of the changes to alarms.
type AlarmChanges struct {
	Items []alarm.AlarmChange `json:"items"`
}

// RegisterAlarms adds the operations of alarms, their rules and fences.
func RegisterAlarms(api *rest.API, s *alarm.Service) {
	rules := rest.Resource{Path: "/alarm-rules", Noun: "rule", One: "alarm rule", Many: "alarm rules"}
	rest.List(api, rules, s.Rules)
	rest.Get(api, rules, s.Rule)
	rest.Create(api, rules, s.CreateRule)
	rest.Update(api, rules, s.UpdateRule)
	rest.Delete(api, rules, s.DeleteRule)
	rest.ListAt(api, model.Operation{
		ID: "listAlarmNotices", Method: http.MethodGet, Path: "/alarm-rules/{id}/notices", Access: alarm.PermRuleList,
		Summary: "List a rule's notifications",
	}, s.Notices)

	fences := rest.Resource{Path: "/fences", Noun: "fence", One: "fence", Many: "fences"}
	rest.List(api, fences, s.Fences)
	rest.Get(api, fences, s.Fence)
	rest.Create(api, fences, s.CreateFence)
	rest.Update(api, fences, s.UpdateFence)
	rest.Delete(api, fences, s.DeleteFence)

	alarms := rest.Resource{Path: "/alarms", Noun: "alarm", One: "alarm", Many: "alarms"}
	rest.List(api, alarms, s.Alarms)
	rest.Get(api, alarms, s.Alarm)
	rest.Action(api, model.Operation{
		ID: "acknowledgeAlarms", Method: http.MethodPost, Path: "/alarms/acknowledge", Access: alarm.PermAcknowledge,
		Summary: "Acknowledge alarms",
	}, func(ctx context.Context, in *rest.Body[alarm.Acknowledgement]) error {
		return s.Acknowledge(ctx, in.Body)
	})
	rest.Action(api, model.Operation{
		ID: "clearAlarms", Method: http.MethodPost, Path: "/alarms/clear", Access: alarm.PermAcknowledge, Summary: "Clear alarms by hand",
		Description: "This acknowledges them too. A rule raises no other for the vehicle until its condition has ended and begun again.",
	}, func(ctx context.Context, in *rest.Body[alarm.Acknowledgement]) error {
		return s.Clear(ctx, in.Body)
	})

	rest.Register(api, model.Operation{
		ID: "getAlarmFeed", Method: http.MethodGet, Path: "/alarms/feed", Access: alarm.FeedAccess,
		Summary: "Get the latest alarms, and the number of new ones",
	}, func(ctx context.Context, _ *rest.None) (alarm.Feed, error) { return s.Feed(ctx) })

	type changesInput struct {
		After int64 `query:"after" minimum:"0" maximum:"9007199254740991" doc:"The number of the last change that was handled."`
		Limit int   `query:"limit" default:"500" minimum:"1" maximum:"2000"`
	}
	rest.Register(api, model.Operation{
		ID: "getAlarmChanges", Method: http.MethodGet, Path: "/alarms/changes", Access: alarm.PermList,
		Summary: "Get each raising and clearing of an alarm, in order",
	}, func(ctx context.Context, in *changesInput) (AlarmChanges, error) {
		changes, err := s.Changes(ctx, in.After, in.Limit)
		return AlarmChanges{changes}, err
	})
}
