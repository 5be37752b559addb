package fleet

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/history"
	"odograph/service/fleet/trip"
	"odograph/service/fleet/vehicle"
	"odograph/service/sheet"
)

// RegisterTrips adds the operations of trips and daily distance.
func RegisterTrips(api *rest.API, s *trip.Service) {
	read := func(id, path, summary string) model.Operation {
		return model.Operation{ID: id, Method: http.MethodGet, Path: path, Summary: summary, Access: vehicle.PermList}
	}

	type tripsInput struct {
		history.Range
		Limit int `query:"limit" default:"1000" minimum:"1" maximum:"5000"`
	}
	rest.Register(api, read("getTrips", "/vehicles/{vin}/trips", "Get a vehicle's trips and stops"),
		func(ctx context.Context, in *tripsInput) (trip.Trips, error) { return s.Trips(ctx, in.Range, in.Limit) })

	type distancesInput struct {
		trip.DistanceQuery
		Page int `query:"page" default:"1" minimum:"1" maximum:"10000000" doc:"Of the vehicles."`
		Size int `query:"size" default:"20" minimum:"1" maximum:"500"`
	}
	rest.Register(api, read("getDistances", "/distances", "Get the distance of each day and each vehicle"),
		func(ctx context.Context, in *distancesInput) (trip.Distances, error) {
			d, err := s.Distances(ctx, in.DistanceQuery)
			d.Items = model.PageOf(d.Items, model.ListQuery{Page: in.Page, Size: in.Size}).Items
			return d, err
		})

	type exportInput struct {
		trip.DistanceQuery
		Format string `query:"format" enum:"csv,xlsx" default:"csv"`
	}
	export := read("exportDistances", "/distances/export", "Export a row for each vehicle, with a column for each day")
	export.Limit = rest.ExportLimit
	rest.Download(api, export, func(ctx context.Context, in *exportInput) (rest.File, error) {
		d, err := s.Distances(ctx, in.DistanceQuery)
		return distanceSheet(d, in.Format), err
	})
}

func distanceSheet(d trip.Distances, format string) rest.File {
	header := []string{"vin", "plate", "distanceKm"}
	for _, day := range d.Days {
		header = append(header, day.Date)
	}
	return rest.Sheet("distances", format, header, func(w *sheet.Writer) error {
		for _, v := range d.Items {
			cells := []any{v.VIN, v.Plate, v.DistanceKm}
			for _, km := range v.Days {
				cells = append(cells, km)
			}
			if err := w.Write(cells); err != nil {
				return err
			}
		}
		return nil
	})
}
