package fleet

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/live"
	"odograph/service/fleet/state"
)

// RegisterStates adds the reads of latest states.
func RegisterStates(api *rest.API, states *state.Reader) {
	type vehicleInput struct {
		VIN        string `path:"vin"`
		FieldTimes bool   `query:"fieldTimes" doc:"Add each field's own time."`
	}
	rest.RegisterEncoded[vehicleInput, state.State](api, model.Operation{
		ID: "getVehicleState", Method: http.MethodGet, Path: "/vehicles/{vin}/state", Access: live.PermissionVehicles,
		Summary: "Get a vehicle's latest state",
	}, func(ctx context.Context, in *vehicleInput) ([]byte, error) {
		return states.Vehicle(ctx, in.VIN, in.FieldTimes)
	})

	type fleetInput struct {
		rest.ByID
		Page int `query:"page" default:"1" minimum:"1" maximum:"10000000"`
		Size int `query:"size" default:"100" minimum:"1" maximum:"500"`
	}
	rest.RegisterEncoded[fleetInput, model.Page[state.State]](api, model.Operation{
		ID: "getFleetState", Method: http.MethodGet, Path: "/fleets/{id}/state", Access: live.PermissionVehicles,
		Summary: "Get a page of a fleet's latest states", Description: "The states may be up to three seconds old.",
	}, func(ctx context.Context, in *fleetInput) ([]byte, error) {
		return states.Fleet(ctx, in.ID, model.ListQuery{Page: in.Page, Size: in.Size})
	})
}
