package cli

import (
	"context"

	"odograph/api/fleet"
	"odograph/job"
	"odograph/service/admin/auth"
	"odograph/service/fleet/alarm"
	"odograph/service/fleet/trip"
)

func (n *Node) wireAlarms(ctx context.Context) error {
	service := alarm.New(alarm.Parts{
		DB: n.db, Journal: n.journal, View: n.live, Vehicles: n.vehicles, Organisation: n.auth, RightsVersion: n.cache.Version,
		NormalEmail: auth.NormalEmail, NormalPhone: auth.NormalPhone, Sender: n.notify, Config: n.cfg, Now: n.clock, Log: n.log,
	})
	n.run("alarm consumer", service.Run)
	n.run("alarming vehicles", service.MarkAlarming)
	n.tasks.Register(job.CleanAlarms(service, n.settings))
	fleet.RegisterAlarms(n.api, service)

	trips := trip.New(trip.Parts{
		DB: n.db, Journal: n.journal, History: n.historyStore, Vehicles: n.vehicles, Settings: n.settings,
		Retention: n.cfg.History.Retention, Now: n.clock,
	})
	n.run("distance consumer", trips.Run)
	fleet.RegisterTrips(n.api, trips)
	return n.wireSinks(ctx, service)
}
