package admin

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/setting"
)

// PublicSettings is what anyone may read. The address of the map's tiles is not, since it often holds a key.
type PublicSettings struct {
	Title string `json:"title"`
}

// RegisterSettings adds the operations on system settings.
func RegisterSettings(api *rest.API, settings *setting.Service) {
	rest.Register(api, model.Operation{
		ID: "getPublicSettings", Method: http.MethodGet, Path: "/settings/public", Access: model.Anyone, Summary: "Get the title, for the sign-in page",
	}, func(ctx context.Context, _ *rest.None) (PublicSettings, error) {
		all, err := settings.Settings(ctx)
		return PublicSettings{all.Title}, err
	})
	rest.Register(api, model.Operation{
		ID: "getDisplaySettings", Method: http.MethodGet, Path: "/settings/display", Access: model.SignedIn, Summary: "Get the title, time zone and map tiles",
	}, func(ctx context.Context, _ *rest.None) (setting.DisplaySettings, error) {
		all, err := settings.Settings(ctx)
		return all.DisplaySettings, err
	})
	rest.Register(api, model.Operation{
		ID: "getSettings", Method: http.MethodGet, Path: "/settings", Access: "setting:list", Summary: "Get the system settings",
	}, func(ctx context.Context, _ *rest.None) (setting.Settings, error) { return settings.Settings(ctx) })
	rest.Register(api, model.Operation{
		ID: "updateSettings", Method: http.MethodPatch, Path: "/settings", Access: "setting:edit", Summary: "Update the system settings",
	}, func(ctx context.Context, in *rest.Body[setting.SettingsPatch]) (setting.Settings, error) {
		return settings.UpdateSettings(ctx, in.Body)
	})
}
