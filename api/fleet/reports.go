package fleet

import (
	"context"
	"io"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/ingest"
)

// RegisterReports adds the way in for devices and back ends that do not speak MQTT.
func RegisterReports(api *rest.API, reports *ingest.Service) {
	type input struct {
		VIN string `path:"vin"`
	}
	rest.Register(api, model.Operation{
		ID: "postTelemetry", Method: http.MethodPost, Path: "/vehicles/{vin}/telemetry", Access: ingest.Permission,
		Summary:     "Store reports for a vehicle",
		Description: "The body is what the MQTT topic takes: one report or an array of them. The reply comes once they are on disk.",
		Accepts:     []string{"application/json"}, MaxBody: model.MaxPacketBytes, Unaudited: true,
	}, func(ctx context.Context, in *input) (ingest.Receipt, error) {
		payload, err := io.ReadAll(rest.Gin(ctx).Request.Body)
		if err != nil {
			return ingest.Receipt{}, err
		}
		return reports.Post(ctx, in.VIN, payload)
	})
}
