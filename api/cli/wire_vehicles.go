package cli

import (
	"context"

	"odograph/api/fleet"
	"odograph/service/fleet/vehicle"
)

type registry struct {
	vehicles *vehicle.Service
}

func (n *Node) wireVehicles(ctx context.Context) (err error) {
	if n.vehicles, err = vehicle.New(ctx, n.db, n.cache, n.clock, n.log); err != nil {
		return err
	}
	imports := vehicle.NewImporter(n.vehicles)
	n.run("vehicle registry", n.vehicles.Run)
	n.run("vehicle imports", imports.Run)
	fleet.RegisterVehicles(n.api, n.vehicles)
	fleet.RegisterVehicleImports(n.api, imports)
	fleet.RegisterFleets(n.api, n.vehicles)
	fleet.RegisterDeviceEndpoint(n.api, n.cfg.MQTT, func() string { return n.MQTTAddress })
	return nil
}
