package fleet

import (
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/event"
	"odograph/service/fleet/live"
)

// RegisterEvents adds the lists of connection events and of reports that were set aside.
func RegisterEvents(api *rest.API, events *event.Service) {
	rest.ListAt(api, model.Operation{
		ID: "listConnectionEvents", Method: http.MethodGet, Path: "/connection-events", Access: live.PermissionVehicles,
		Summary: "List connects, disconnects and refused sign-ins",
	}, events.Connections)
	rest.ListAt(api, model.Operation{
		ID: "listSetAsideReports", Method: http.MethodGet, Path: "/vehicles/{vin}/set-aside", Access: live.PermissionVehicles,
		Summary: "List a vehicle's reports that were set aside",
	}, events.SetAside)
}
