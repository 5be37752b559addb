package fleet

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/vehicle"
	"odograph/service/sheet"
)

// RegisterVehicleImports adds the import of vehicles.
func RegisterVehicleImports(api *rest.API, imports *vehicle.Importer) {
	const access = vehicle.PermAdd + "|" + vehicle.PermEdit

	rest.Register(api, model.Operation{
		ID: "importVehicles", Method: http.MethodPost, Path: "/vehicles/import", Access: access,
		Accepts: []string{"text/csv", sheet.ContentType(sheet.XLSX)}, MaxBody: vehicle.MaxImportBytes,
		Summary: "Import vehicles from CSV or XLSX",
		Description: "New VINs need vehicle:add, registered ones vehicle:edit, and new fleets fleet:add. " +
			"An absent column, a blank cell or a masked value leaves its field alone. An import with any error changes nothing: see its state.",
	}, func(ctx context.Context, options *vehicle.ImportOptions) (vehicle.StartedImport, error) {
		return imports.Start(ctx, rest.Gin(ctx).Request.Body, *options)
	})

	rest.Register(api, model.Operation{
		ID: "getVehicleImport", Method: http.MethodGet, Path: "/vehicles/import/{id}", Access: access,
		Summary: "Get the progress or result of one of your imports",
	}, func(ctx context.Context, in *rest.ByID) (vehicle.Import, error) { return imports.Get(ctx, in.ID) })

	rest.Download(api, model.Operation{
		ID: "getVehicleImportTemplate", Method: http.MethodGet, Path: "/vehicles/import/template", Access: access,
		Summary: "Download an empty import file",
	}, func(_ context.Context, in *SheetFormat) (rest.File, error) {
		table := vehicle.Template()
		return rest.Sheet("vehicles-template", in.Format, table.Header, table.Fill), nil
	})

	type secrets struct {
		rest.ByID
		SheetFormat
		Body struct {
			SecretsToken string `json:"secretsToken" maxLength:"64"`
		}
	}
	rest.Download(api, model.Operation{
		ID: "downloadVehicleSecrets", Method: http.MethodPost, Path: "/vehicles/import/{id}/secrets", Access: access,
		Summary: "Download the secrets that an import generated", Description: "It works once, within a day.",
	}, func(ctx context.Context, in *secrets) (rest.File, error) {
		table, err := imports.Secrets(ctx, in.ID, in.Body.SecretsToken)
		return rest.Sheet("vehicle-secrets", in.Format, table.Header, table.Fill), err
	})
}
