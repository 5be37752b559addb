package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"odograph/service/fleet/sim/recording"
	"odograph/service/sheet"
)

type replayCommand struct {
	serverFlags
	SpeedUnit string `placeholder:"UNIT" help:"Of the speed column: km/h, m/s, mph or kn (default: what its heading says, else km/h)."`
	VIN       string `name:"vin" help:"The vehicle of a file that has no such column."`
	Zone      string `name:"tz" default:"UTC" help:"The time zone of times that name none, such as Asia/Shanghai."`
	DateOrder string `enum:",dmy,mdy" default:"" placeholder:"dmy|mdy" help:"How to read 01/02/2027, if no other date in the file tells."`
	Encoding  string `placeholder:"NAME" help:"Of a CSV file that is not UTF-8, such as gbk."`
	DryRun    bool   `help:"Print each row's VIN and report, and send nothing. Needs no server."`
	File      string `arg:"" type:"existingfile" help:"A CSV or XLSX file with a row for each report."`
}

func (replayCommand) Help() string {
	return `The file needs a column for the vehicle (vin, vehicle_id, device_id, ...) and one for the time (ts, timestamp, time, ...). Report fields go by their own or their usual names (latitude, lng, bearing, ...); any other column becomes an extra field.

Vehicles that are new are registered; others are left as they are. Rows are sent in file order, and sending a file twice stores it once. Each refused row is named by line and cause. The exit status is 0 if all other rows were acknowledged.

The token needs vehicle:add and telemetry:publish. For example:

	odograph replay --token "$TOKEN" --speed-unit m/s buses.csv`
}

func (c replayCommand) Run(ctx context.Context, env Env) error {
	server, broker, err := c.server()
	if err != nil && !c.DryRun {
		return err
	}
	defer server.close()
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	rows, err := c.read(file)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	for _, column := range rows.UnnamedColumns() {
		fmt.Fprintf(env.Err, "column %d has no heading, and is not sent\n", column)
	}

	r := newReplay(rows, env)
	if c.DryRun {
		return r.finish(r.list(ctx), "would be sent")
	}
	out := r.link(broker, c.Token)
	defer out.Close()
	if err := out.Connect(ctx); err != nil { // first, so that a wrong token registers nothing
		return explainGateway(err)
	}
	if len(rows.VINs) > 0 {
		created, err := server.register(ctx, []byte("vin\n"+strings.Join(rows.VINs, "\n")))
		if err != nil {
			return err
		}
		fmt.Fprintf(env.Out, "%d rows of %d vehicles, of which %d are new\n", rows.Rows, len(rows.VINs), created)
	}
	err = r.send(ctx, out)
	out.Close()
	return r.finish(explainGateway(err), "sent")
}

func (c replayCommand) read(file io.ReadSeeker) (*recording.Recording, error) {
	zone, err := time.LoadLocation(c.Zone)
	if err != nil {
		return nil, errors.New("--tz must be a time zone such as Asia/Shanghai")
	}
	return recording.Open(file, recording.Options{
		VIN: c.VIN, SpeedUnit: c.SpeedUnit, Encoding: c.Encoding, Location: zone, DateOrder: sheet.DateOrder(c.DateOrder),
	}, time.Now())
}
