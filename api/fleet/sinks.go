package fleet

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/sink"
)

// RegisterSinks adds the lag of the journal's consumers, and the gaps of those that were skipped.
func RegisterSinks(api *rest.API, sinks *sink.Service) {
	rest.Register(api, model.Operation{
		ID: "getJournal", Method: http.MethodGet, Path: "/monitor/journal", Access: "monitor:list", Summary: "Get the journal's size and each consumer's lag",
	}, func(ctx context.Context, _ *rest.None) (sink.Backlog, error) { return sinks.Backlog(ctx), nil })
	rest.List(api, rest.Resource{Path: "/monitor/gaps", Noun: "monitor", Many: "gaps"}, sinks.Gaps)
	rest.Action(api, model.Operation{
		ID: "acknowledgeGap", Method: http.MethodPost, Path: "/monitor/gaps/{id}/acknowledge", Access: "monitor:edit", Summary: "Acknowledge a sink's gap",
	}, func(ctx context.Context, in *rest.ByID) error { return sinks.Acknowledge(ctx, in.ID) })
}
