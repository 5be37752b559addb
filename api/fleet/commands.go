package fleet

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/command"
)

// RegisterCommands adds the operations on remote commands.
func RegisterCommands(api *rest.API, commands *command.Service) {
	type toVehicle struct {
		VIN  string `path:"vin"`
		Body command.Order
	}
	type toFleet struct {
		rest.ByID
		Body command.FleetOrder
	}
	rest.List(api, rest.Resource{Path: "/commands", Noun: "command", One: "command", Many: "commands"}, commands.List)

	rest.Register(api, model.Operation{
		ID: "getCommand", Method: http.MethodGet, Path: "/commands/{id}", Access: command.MayList + "|" + command.MaySend, Summary: "Get one command",
	}, func(ctx context.Context, in *rest.ByID) (model.Command, error) { return commands.Get(ctx, in.ID) })

	rest.Register(api, model.Operation{
		ID: "getCommandTypes", Method: http.MethodGet, Path: "/command-types", Summary: "List the types of command",
		Access: command.MayList + "|" + command.MaySend + "|" + command.MayBroadcast,
	}, func(ctx context.Context, _ *rest.None) (model.Page[command.Type], error) {
		types, err := commands.Types(ctx)
		return model.Page[command.Type]{Items: types, Total: int64(len(types))}, err
	})

	rest.Register(api, model.Operation{
		ID: "sendCommand", Method: http.MethodPost, Path: "/vehicles/{vin}/commands", Access: command.MaySend, Status: http.StatusCreated,
		Summary: "Send a command to a vehicle", Description: "Send an Idempotency-Key, so that a retry makes no second command.",
	}, func(ctx context.Context, in *toVehicle) (model.Command, error) {
		return commands.Send(ctx, in.VIN, in.Body)
	})

	rest.Register(api, model.Operation{
		ID: "sendFleetCommand", Method: http.MethodPost, Path: "/fleets/{id}/commands", Access: command.MayBroadcast, Status: http.StatusCreated,
		Summary: "Send a command to every vehicle of a fleet",
	}, func(ctx context.Context, in *toFleet) (command.Broadcast, error) {
		return commands.SendToFleet(ctx, in.ID, in.Body)
	})

	rest.Register(api, model.Operation{
		ID: "cancelCommand", Method: http.MethodPost, Path: "/commands/{id}/cancel", Access: command.MaySend, Summary: "Cancel a queued command",
	}, func(ctx context.Context, in *rest.ByID) (model.Command, error) { return commands.Cancel(ctx, in.ID) })
}
