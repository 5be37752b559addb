package admin

import (
	"context"
	"net/http"
	"time"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/admin/inspect"
	"odograph/service/admin/monitor"
)

// RegisterMonitor adds the lists of nodes and slow statements.
func RegisterMonitor(api *rest.API, nodes *monitor.Service) {
	rest.List(api, rest.Resource{Path: "/monitor/nodes", Noun: "monitor", Many: "nodes"}, nodes.Nodes)
	rest.List(api, rest.Resource{Path: "/monitor/statements", Noun: "monitor", Many: "slow statements"}, nodes.SlowStatements)
}

// RegisterCache adds the operations of the cache page.
func RegisterCache(api *rest.API, redis *inspect.Service) {
	scans := model.Rate{Count: 120, Per: time.Minute}
	rest.Register(api, model.Operation{
		ID: "getCache", Method: http.MethodGet, Path: "/cache", Access: "cache:list", Summary: "Get the state of Redis and of each cache",
	}, func(ctx context.Context, _ *rest.None) (inspect.Overview, error) { return redis.Overview(ctx), nil })
	rest.Register(api, model.Operation{
		ID: "sampleCacheKeys", Method: http.MethodGet, Path: "/cache/keys", Access: "cache:list", Limit: scans, Summary: "Sample up to 10,000 keys of each master",
	}, func(ctx context.Context, _ *rest.None) (*inspect.Keys, error) { return redis.Keys(ctx) })
	rest.Register(api, model.Operation{
		ID: "planCache", Method: http.MethodGet, Path: "/cache/plan", Access: "cache:list", Limit: scans, Summary: "Size Redis for a fleet",
	}, func(ctx context.Context, q *inspect.PlanQuery) (inspect.Plan, error) { return redis.Plan(ctx, *q) })
	rest.Register(api, model.Operation{
		ID: "clearCache", Method: http.MethodDelete, Path: "/cache/kinds/{name}", Access: "cache:del", Limit: scans, Summary: "Clear one named cache",
	}, func(ctx context.Context, in *ByName) (inspect.Cleared, error) { return redis.Clear(ctx, in.Name) })
}
