package cli

import (
	"context"
	"fmt"

	"odograph/api/fleet"
	"odograph/job"
	"odograph/service/fleet/vehicle"
)

type registry struct {
	vehicles *vehicle.Service
}

func (n *Node) wireVehicles(ctx context.Context) (err error) {
	if n.vehicles, err = vehicle.New(ctx, n.db, n.cache, n.clock, n.log); err != nil {
		return err
	}
	imports := vehicle.NewImporter(n.vehicles, n.settings)
	n.run("vehicle registry", n.vehicles.Run)
	n.run("vehicle imports", imports.Run)
	n.tasks.Register(job.Task{
		Name: "bloom.rebuild", Cron: "17 3 * * *",
		Description: "Rebuild the Bloom filter of VINs", DescriptionZh: "重建 VIN 布隆过滤器",
		Run: func(ctx context.Context) (string, error) {
			count, err := n.vehicles.RebuildFilter(ctx)
			return fmt.Sprint(count, " VINs"), err
		},
	})
	fleet.RegisterVehicles(n.api, n.vehicles)
	fleet.RegisterVehicleList(n.api, vehicle.NewList(n.vehicles, n.live))
	fleet.RegisterVehicleImports(n.api, imports)
	fleet.RegisterFleets(n.api, n.vehicles)
	fleet.RegisterDeviceEndpoint(n.api, n.cfg.MQTT, func() string { return n.MQTTAddress })
	return nil
}
