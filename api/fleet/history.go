package fleet

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/history"
	"odograph/service/fleet/live"
)

// RegisterHistory adds the reads of history.
func RegisterHistory(api *rest.API, reports *history.Service) {
	read := func(id, path, summary string) model.Operation {
		return model.Operation{ID: id, Method: http.MethodGet, Path: "/vehicles/{vin}" + path, Summary: summary, Access: live.PermissionVehicles}
	}

	type pageInput struct {
		history.Range
		Limit  int    `query:"limit" default:"1000" minimum:"1" maximum:"5000"`
		Cursor string `query:"cursor" maxLength:"64" doc:"The next of the page before."`
	}
	rest.RegisterEncoded[pageInput, history.Page](api, read("getVehicleHistory", "/history", "Get a vehicle's reports, oldest first"),
		func(ctx context.Context, in *pageInput) ([]byte, error) {
			return reports.Page(ctx, in.Range, in.Cursor, in.Limit)
		})

	type curvesInput struct {
		history.Range
		Fields []string `query:"fields" default:"speed,soc" maxItems:"10" doc:"Comma-separated names."`
		Points int      `query:"points" default:"1000" minimum:"10" maximum:"5000" doc:"The most for each field."`
	}
	rest.Register(api, read("getVehicleCurves", "/curves", "Get fields over time, thinned but with their peaks"),
		func(ctx context.Context, in *curvesInput) (history.Curves, error) {
			return reports.Curves(ctx, in.Range, in.Fields, in.Points)
		})

	type trackInput struct {
		history.Range
		Points int `query:"points" default:"2000" minimum:"10" maximum:"5000" doc:"The most to return."`
	}
	rest.Register(api, read("getVehicleTrack", "/track", "Get a vehicle's track, thinned for replay"),
		func(ctx context.Context, in *trackInput) (history.Track, error) {
			return reports.Track(ctx, in.Range, in.Points)
		})

	type exportInput struct {
		history.Range
		Format string `query:"format" default:"csv" enum:"csv,gpx"`
	}
	rest.Download(api, read("exportVehicleHistory", "/history/export", "Export a vehicle's reports as CSV, or its track as GPX"),
		func(ctx context.Context, in *exportInput) (rest.File, error) {
			file, err := reports.Export(ctx, in.Range, in.Format)
			return rest.File{Name: file.Name, ContentType: file.ContentType, Write: file.Write}, err
		})

	rest.Register(api, model.Operation{
		ID: "getHistoryStorage", Method: http.MethodGet, Path: "/history/storage", Access: "monitor:list",
		Summary: "Get history's size, and the days of disk that are left",
	}, func(ctx context.Context, _ *rest.None) (history.Storage, error) { return reports.Storage(ctx) })
}
