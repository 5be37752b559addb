package admin

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/setting"
)

// ByName is the input of an operation on one named thing.
type ByName struct {
	Name string `path:"name"`
}

// RegisterDicts adds the operations on dictionaries.
func RegisterDicts(api *rest.API, settings *setting.Service) {
	dicts := rest.Resource{Path: "/dicts", Noun: "dict", One: "dictionary", Many: "dictionaries"}
	rest.List(api, dicts, settings.Dicts)
	rest.Create(api, dicts, settings.CreateDict)
	rest.RegisterEncoded[ByName, setting.Dict](api, model.Operation{
		ID: "getDictionary", Method: http.MethodGet, Path: "/dicts/{name}", Access: model.SignedIn, Summary: "Get one dictionary",
	}, func(ctx context.Context, in *ByName) ([]byte, error) { return settings.EncodedDict(ctx, in.Name) })

	type update struct {
		ByName
		Body setting.DictPatch
	}
	rest.Register(api, model.Operation{
		ID: "updateDictionary", Method: http.MethodPatch, Path: "/dicts/{name}", Access: "dict:edit", Summary: "Update one dictionary",
	}, func(ctx context.Context, in *update) (setting.Dict, error) {
		return settings.UpdateDict(ctx, in.Name, in.Body)
	})
	rest.Action(api, model.Operation{
		ID: "deleteDictionary", Method: http.MethodDelete, Path: "/dicts/{name}", Access: "dict:del", Summary: "Delete one dictionary",
	}, func(ctx context.Context, in *ByName) error { return settings.DeleteDict(ctx, in.Name) })
}
