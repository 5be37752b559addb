package admin

import (
	"odograph/api/rest"
	"odograph/service/admin/auth"
)

// RegisterTokens adds the operations on API tokens.
func RegisterTokens(api *rest.API, logins *auth.Service) {
	tokens := rest.Resource{Path: "/tokens", Noun: "token", One: "API token", Many: "API tokens"}
	rest.List(api, tokens, logins.Tokens)
	rest.Get(api, tokens, logins.Token)
	rest.Create(api, tokens, logins.CreateToken)
	rest.Delete(api, tokens, logins.DeleteToken)
}
