package fleet

import (
	"context"
	"net/http"
	"time"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/live"
	"odograph/service/fleet/onlinerate"
	"odograph/service/store"
)

const screenRefresh = time.Second

// RegisterLive adds the operations of the big screen and the map.
func RegisterLive(api *rest.API, view *live.View, rate *onlinerate.Recorder) {
	screen := func(id, path, summary string) model.Operation {
		return model.Operation{ID: id, Method: http.MethodGet, Path: "/live" + path, Summary: summary, Access: live.ScreenAccess}
	}

	type summaryInput struct {
		FleetID int64 `query:"fleetId" minimum:"0" doc:"Only this fleet's vehicles."`
	}
	rest.Register(api, screen("getLiveSummary", "/summary", "Get the big screen's figures"),
		func(ctx context.Context, in *summaryInput) (*live.Summary, error) {
			return view.Summary(ctx, in.FleetID), nil
		})

	rest.Events[summaryInput, live.Summary](api, screen("streamLiveSummary", "/stream", "Get the big screen's figures each second, as events named summary"),
		func(ctx context.Context, in *summaryInput, send rest.Send) error {
			store.Every(ctx, screenRefresh, func() {
				_ = send("summary", view.Summary(ctx, in.FleetID)) // fails only once ctx has ended
			})
			return nil
		})

	type mapInput struct {
		BBox    string `query:"bbox" maxLength:"200" doc:"west,south,east,north in degrees; the world if absent. Across 180°, west is above east."`
		Zoom    int    `query:"zoom" minimum:"0" maximum:"24" doc:"A web map's zoom level. From 12 on, up to 500 vehicles are shown singly."`
		FleetID int64  `query:"fleetId" minimum:"0" doc:"Only this fleet's vehicles."`
	}
	rest.Register(api, screen("getLiveMap", "/map", "Get the vehicles in a box, in clusters"),
		func(ctx context.Context, in *mapInput) (live.Map, error) {
			box, err := live.ParseBox(in.BBox)
			if err != nil {
				return live.Map{}, err
			}
			return view.Map(ctx, box, in.Zoom, in.FleetID), nil
		})

	rest.Register(api, screen("getOnlineRate", "/online-rate", "Get the online rate of the last 24 hours"),
		func(ctx context.Context, _ *rest.None) (onlinerate.OnlineRate, error) { return rate.Curve(ctx), nil })

	rest.Register(api, model.Operation{
		ID: "getLosses", Method: http.MethodGet, Path: "/live/losses", Access: live.PermissionVehicles,
		Summary: "Get the vehicles that went offline in a stretch, and what they have in common",
	}, func(ctx context.Context, in *onlinerate.LossQuery) (onlinerate.Losses, error) {
		return rate.Losses(ctx, *in)
	})
}
