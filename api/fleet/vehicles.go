package fleet

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/vehicle"
)

// VehiclePath is the input of an operation on one vehicle.
type VehiclePath struct {
	VIN string `path:"vin"`
}

// VehiclesChanged is the reply of a batch action.
type VehiclesChanged struct {
	Count int `json:"count"`
}

// RegisterVehicles adds the operations on vehicles.
func RegisterVehicles(api *rest.API, vehicles *vehicle.Service) {
	api.Permissions.Declare(vehicle.PermPhone)
	rest.Create(api, rest.Resource{Path: "/vehicles", Noun: "vehicle", One: "vehicle"}, vehicles.Create)

	rest.Register(api, model.Operation{
		ID: "getVehicle", Method: http.MethodGet, Path: "/vehicles/{vin}", Access: vehicle.PermList, Summary: "Get one vehicle",
	}, func(ctx context.Context, in *VehiclePath) (vehicle.View, error) { return vehicles.Get(ctx, in.VIN) })

	type update struct {
		VehiclePath
		Body vehicle.Fields
	}
	rest.Register(api, model.Operation{
		ID: "updateVehicle", Method: http.MethodPatch, Path: "/vehicles/{vin}", Access: vehicle.PermEdit, Summary: "Update one vehicle",
	}, func(ctx context.Context, in *update) (vehicle.View, error) {
		return vehicles.Update(ctx, in.VIN, in.Body)
	})

	rest.Action(api, model.Operation{
		ID: "deleteVehicle", Method: http.MethodDelete, Path: "/vehicles/{vin}", Access: vehicle.PermDelete, Summary: "Delete one vehicle",
		Description: "Its history does not pass to a later vehicle with the same VIN.",
	}, func(ctx context.Context, in *VehiclePath) error {
		_, err := vehicles.Delete(ctx, in.VIN)
		return err
	})

	rest.Register(api, model.Operation{
		ID: "rotateVehicleSecret", Method: http.MethodPost, Path: "/vehicles/{vin}/secret", Access: vehicle.PermEdit,
		Summary: "Give a vehicle a new random secret", Description: "The reply is the only place that shows it. The vehicle's connection is closed.",
	}, func(ctx context.Context, in *VehiclePath) (vehicle.Credentials, error) {
		return vehicles.RotateSecret(ctx, in.VIN)
	})

	registerVehicleBatches(api, vehicles)
}

func registerVehicleBatches(api *rest.API, vehicles *vehicle.Service) {
	rest.Register(api, model.Operation{
		ID: "updateVehicles", Method: http.MethodPost, Path: "/vehicles/batch-update", Access: vehicle.PermEdit,
		Summary: "Move, enable, disable or label several vehicles", Description: "All are changed, or none.",
	}, func(ctx context.Context, in *rest.Body[vehicle.BatchUpdate]) (VehiclesChanged, error) {
		count, err := vehicles.UpdateMany(ctx, in.Body)
		return VehiclesChanged{count}, err
	})

	type vehicleBatch struct {
		VINs []string `json:"vins" minItems:"1" maxItems:"1000"`
	}
	rest.Register(api, model.Operation{
		ID: "deleteVehicles", Method: http.MethodPost, Path: "/vehicles/batch-delete", Access: vehicle.PermDelete,
		Summary: "Delete several vehicles", Description: "All are deleted, or none.",
	}, func(ctx context.Context, in *rest.Body[vehicleBatch]) (VehiclesChanged, error) {
		count, err := vehicles.Delete(ctx, in.Body.VINs...)
		return VehiclesChanged{count}, err
	})
}

// SheetFormat is the input of an operation that replies with a spreadsheet.
type SheetFormat struct {
	Format string `query:"format" enum:"csv,xlsx" default:"csv"`
}

// RegisterVehicleList adds the list of vehicles, and its export in the columns that an import reads.
func RegisterVehicleList(api *rest.API, list *vehicle.List) {
	rest.Register(api, model.Operation{
		ID: "listVehicles", Method: http.MethodGet, Path: "/vehicles", Access: vehicle.PermList,
		Summary: "List vehicles", Description: "q finds part of a VIN or plate.",
	}, func(ctx context.Context, q *vehicle.Query) (model.Page[vehicle.Row], error) {
		return list.Page(ctx, *q)
	})

	type export struct {
		vehicle.Query
		SheetFormat
	}
	rest.Download(api, model.Operation{
		ID: "exportVehicles", Method: http.MethodGet, Path: "/vehicles/export", Access: vehicle.PermList, Limit: rest.ExportLimit,
		Summary: "Export vehicles", Description: "All that matches the list's filters. The file can be imported again.",
	}, func(ctx context.Context, in *export) (rest.File, error) {
		table, err := list.Export(ctx, in.Query)
		return rest.Sheet("vehicles", in.Format, table.Header, table.Fill), err
	})
}
