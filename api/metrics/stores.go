package metrics

import (
	"odograph/cache"
	"odograph/service/admin/inspect"
	"odograph/service/store"

	"github.com/prometheus/client_golang/prometheus"
)

// Stores reads the caches, the breaker, the Redis servers and the database's state.
func Stores(db *store.DB, caches *cache.Client, redis *inspect.Service) prometheus.Collector {
	return collector(func(s scrape) {
		s.flag("database_down", "Whether the database failed its last check.", db.Down())
		s.flag("redis_breaker_open", "Whether the node has stopped using Redis.", caches.Down())
		s.counter("redis_outages", "Times that the breaker has opened.", caches.Outages())
		caches.Calls().Collect(s)
		for name, reads := range caches.AllCounters() {
			for tier, count := range map[string]int64{"local": reads.Local.Load(), "redis": reads.Redis.Load(), "database": reads.Database.Load()} {
				s.counter("cache_reads", "Reads of a cache, by the tier that answered.", count, "cache", name, "tier", tier)
			}
		}
		for _, server := range redis.Servers() {
			labels := []string{"server", server.Address}
			s.flag("redis_up", "Whether a Redis server answers and, if a replica, has its master.", server.Up && !server.LinkDown, labels...)
			s.gauge("redis_memory_bytes", "Memory that a Redis server uses.", float64(server.MemoryBytes), labels...)
			if server.CPUPercent != nil {
				s.gauge("redis_cpu_ratio", "A Redis server's use of one core.", *server.CPUPercent/100, labels...)
			}
		}
	})
}
