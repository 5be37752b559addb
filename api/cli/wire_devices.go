package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"odograph/api/fleet"
	"odograph/api/mqtt"
	"odograph/job"
	"odograph/model"
	"odograph/service/fleet/command"
	"odograph/service/fleet/ingest"
	"odograph/service/fleet/journal"
)

var problemNoWrites = model.Unavailable("database_refuses_writes",
	"the database is read-only or full, so changes are refused and history waits in the journal", "数据库处于只读状态或已满，修改将被拒绝，历史数据暂存在上报日志中")

type devices struct {
	journal  *journal.Journal
	ingest   *ingest.Service
	mqtt     *mqtt.Server
	commands *command.Service
}

func (n *Node) wireJournal(ctx context.Context) (err error) {
	n.journal, err = journal.Open(ctx, journal.Options{
		URL: n.cfg.NATS.URL, Replicas: n.cfg.NATS.Replicas, MaxSize: int64(n.cfg.Journal.MaxSize),
		// Each database has a folder of its own, so a new mysql.dsn neither reads nor discards the old one's reports.
		Dir:  filepath.Join(n.cfg.Data.Dir, "journal", n.installation),
		Node: n.name, Installation: n.installation, Log: n.log,
	})
	if err != nil {
		return err
	}
	n.onStop(n.journal.Close)
	if err := n.journal.Claim(ctx, n.db); err != nil {
		return err
	}
	n.run("journal claim", func(ctx context.Context) error { return n.journal.KeepClaim(ctx, n.db) })
	n.check(n.journal.Check)
	n.check(failsWith(problemNoWrites, n.journal.DatabaseRefusesWrites))
	return nil
}

func (n *Node) wireDevices(ctx context.Context) error {
	reports, courier := ingest.New(n.journal, n.vehicles, n.clock), command.NewCourier(n.db, n.journal, n.clock, n.log)
	reports.KeepPayloads = n.cfg.Archive.Enabled
	secure, err := n.serverTLS("mqtt", n.cfg.MQTT.TLSCert, n.cfg.MQTT.TLSKey)
	if err != nil {
		return err
	}
	endpoint, err := mqtt.Listen(ctx, n.cfg.MQTT, secure, mqtt.Services{
		Journal: n.journal, Ingest: reports, Commands: courier, Clock: n.clock, Log: n.log,
		Authenticate: func(ctx context.Context, token string) (*model.Caller, error) {
			return n.auth.Authenticate(ctx, token, false)
		},
	})
	if err != nil {
		return err
	}
	n.ingest, n.mqtt, n.MQTTAddress = reports, endpoint, endpoint.Addr().String()
	n.onStop(endpoint.ClosePorts)
	n.check(endpoint.Check)
	n.run("command tracker", courier.Track)
	n.run("command courier", func(ctx context.Context) error { return courier.Run(ctx, endpoint) })
	n.run("MQTT", endpoint.Run)

	n.commands = command.New(command.Parts{
		DB: n.db, Vehicles: n.vehicles, Live: n.live, Devices: endpoint, MoreTypes: n.commandTypes, Clock: n.clock,
	}, n.cache)
	if err := n.commands.SkipIDs(ctx); err != nil {
		return err
	}
	n.tasks.Register(job.Task{
		Name: "commands.prune", Cron: "41 3 * * *", Description: "Delete remote commands of more than a year ago", DescriptionZh: "删除一年前的远程指令",
		Run: func(ctx context.Context) (string, error) {
			deleted, err := n.commands.Prune(ctx)
			return fmt.Sprintf("deleted %d commands", deleted), err
		},
	})
	fleet.RegisterReports(n.api, reports)
	fleet.RegisterCommands(n.api, n.commands)
	return nil
}

func (n *Node) commandTypes(ctx context.Context) (types []command.Type, err error) {
	items, err := n.settings.Items(ctx, command.Dictionary)
	for _, item := range items {
		types = append(types, command.Type{Name: item.Value, Label: item.Label, LabelZh: item.LabelZh})
	}
	return types, err
}
