package admin

import (
	"odograph/api/rest"
	"odograph/service/admin/logs"
)

// RegisterLogs adds the lists of operations, sign-ins and errors.
func RegisterLogs(api *rest.API, trail *logs.Service) {
	rest.List(api, rest.Resource{Path: "/logs/operations", Noun: "log", Many: "logged operations"}, trail.Operations)
	rest.List(api, rest.Resource{Path: "/logs/logins", Noun: "log", Many: "logged sign-ins"}, trail.Logins)
	rest.List(api, rest.Resource{Path: "/logs/errors", Noun: "error", Many: "logged errors"}, trail.Errors)
}
