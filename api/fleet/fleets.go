package fleet

import (
	"odograph/api/rest"
	"odograph/service/fleet/vehicle"
)

// RegisterFleets adds the operations on fleets.
func RegisterFleets(api *rest.API, vehicles *vehicle.Service) {
	fleets := rest.Resource{Path: "/fleets", Noun: "fleet", One: "fleet", Many: "fleets"}
	rest.List(api, fleets, vehicles.ListFleets)
	rest.Get(api, fleets, vehicles.GetFleet)
	rest.Create(api, fleets, vehicles.CreateFleet)
	rest.Update(api, fleets, vehicles.UpdateFleet)
	rest.Delete(api, fleets, vehicles.DeleteFleet)
}
