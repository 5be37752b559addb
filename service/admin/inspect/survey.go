package inspect

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"odograph/cache"
)

const (
	slowLogLength = 50
	surveyTimeout = 10 * time.Second
)

// Server is one Redis server. Its counts run from its own start.
type Server struct {
	Address       string   `json:"address"`
	Up            bool     `json:"up"`
	Role          string   `json:"role" enum:"master,replica"`
	Follows       string   `json:"follows,omitempty" doc:"A replica's master."`
	LinkDown      bool     `json:"linkDown" doc:"A replica has lost its master."`
	Replicas      int64    `json:"replicas"`
	Lagging       []string `json:"lagging" doc:"A master's replicas that are not online, or are over ten seconds behind."`
	ClusterState  string   `json:"clusterState,omitempty"`
	Slots         string   `json:"slots,omitempty"`
	Version       string   `json:"version"`
	UptimeSeconds int64    `json:"uptimeSeconds"`
	CPUPercent    *float64 `json:"cpuPercent,omitempty" doc:"Of one core, since the last look."`
	MemoryBytes   int64    `json:"memoryBytes"`
	MaxMemory     int64    `json:"maxMemory"`
	SystemMemory  int64    `json:"systemMemory"`
	Policy        string   `json:"policy"`
	Fragmentation float64  `json:"fragmentation"`
	Clients       int64    `json:"clients"`
	OpsPerSecond  int64    `json:"opsPerSecond"`
	Keys          int64    `json:"keys"`
	Hits          int64    `json:"hits"`
	Misses        int64    `json:"misses"`
	Evicted       int64    `json:"evicted"`
	Expired       int64    `json:"expired"`

	at         time.Time
	cpuSeconds float64
}

// SlowCommand is an entry of a server's slow log.
type SlowCommand struct {
	At         time.Time `json:"at"`
	Server     string    `json:"server"`
	Command    string    `json:"command" doc:"Its name and its kind of key; the arguments are masked."`
	DurationMs float64   `json:"durationMs"`
}

// survey is one look at all servers. It is never changed.
type survey struct {
	at       time.Time
	embedded bool
	lost     bool // no sentinel or cluster node could say who the servers are
	servers  []Server
	slowLog  []SlowCommand
}

func (s *Service) survey(ctx context.Context) *survey {
	s.surveying.Lock()
	defer s.surveying.Unlock()
	before := s.latest.Load()
	if time.Since(before.at) < freshFor {
		return before
	}
	limited, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	members, err := s.servers.Members(limited)
	now := &survey{embedded: s.cache.Embedded(), lost: err != nil, servers: make([]Server, len(members))}
	slowLogs := make([][]SlowCommand, len(members))
	var looks sync.WaitGroup
	for i, member := range members {
		looks.Go(func() { now.servers[i], slowLogs[i] = look(limited, member) })
	}
	looks.Wait()
	for i := range now.servers {
		now.servers[i].measureCPU(before.servers)
	}
	slow := slices.Concat(slowLogs...)
	slices.SortStableFunc(slow, func(a, b SlowCommand) int { return b.At.Compare(a.At) })
	now.slowLog, now.at = append([]SlowCommand{}, slow[:min(len(slow), slowLogLength)]...), time.Now()
	if ctx.Err() == nil { // a caller who left says nothing of the servers
		s.latest.Store(now)
	}
	return now
}

func look(ctx context.Context, member cache.Member) (Server, []SlowCommand) {
	server := Server{Address: member.Address, Role: "replica", Follows: member.Follows, Slots: member.Slots, Lagging: []string{}}
	if member.Master {
		server.Role = "master"
	}
	pipe := member.Client.Pipeline()
	info, keys, cluster, slow := pipe.Info(ctx), pipe.DBSize(ctx), pipe.Do(ctx, "cluster", "info"), pipe.SlowLogGet(ctx, slowLogLength)
	_, err := pipe.Exec(ctx)
	if server.Keys, server.Up, server.at = keys.Val(), answered(err) && keys.Err() == nil, time.Now(); !server.Up {
		return server, nil
	}
	clusterInfo, _ := cluster.Text()
	server.read(info.Val() + "\n" + clusterInfo)
	var commands []SlowCommand
	for _, entry := range slow.Val() {
		commands = append(commands, SlowCommand{At: entry.Time.UTC(), Server: member.Address, Command: masked(entry), DurationMs: entry.Duration.Seconds() * 1000})
	}
	return server, commands
}

// answered tells whether a pipeline reached its server, which may still lack or forbid any command in it.
func answered(err error) bool {
	_, refusal := errors.AsType[redis.Error](err)
	return err == nil || refusal
}

// masked keeps of a command only what cannot be a secret.
func masked(entry redis.SlowLog) string {
	if len(entry.Args) == 0 {
		return ""
	}
	words := []string{strings.ToUpper(entry.Args[0])}
	rest := entry.Args[1:]
	if len(rest) > 0 && cache.KindOf(rest[0]).Name != "" {
		words, rest = append(words, cache.KindOf(rest[0]).Pattern), rest[1:]
	}
	return strings.Join(words, " ") + strings.Repeat(" ?", min(len(rest), 8))
}

// read takes the lines of INFO.
func (s *Server) read(info string) {
	fields := map[string]string{}
	for line := range strings.Lines(info) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		if fields[name] = value; strings.HasPrefix(name, "slave") && strings.HasPrefix(value, "ip=") {
			s.readReplica(value)
		}
	}
	number := func(name string) float64 {
		n, _ := strconv.ParseFloat(fields[name], 64)
		return n
	}
	for name, to := range map[string]*int64{
		"connected_slaves": &s.Replicas, "uptime_in_seconds": &s.UptimeSeconds, "used_memory": &s.MemoryBytes, "maxmemory": &s.MaxMemory,
		"total_system_memory": &s.SystemMemory, "connected_clients": &s.Clients, "instantaneous_ops_per_sec": &s.OpsPerSecond,
		"keyspace_hits": &s.Hits, "keyspace_misses": &s.Misses, "evicted_keys": &s.Evicted, "expired_keys": &s.Expired,
	} {
		*to = int64(number(name))
	}
	s.Version, s.Policy, s.ClusterState = cmp.Or(fields["valkey_version"], fields["redis_version"]), fields["maxmemory_policy"], fields["cluster_state"]
	s.LinkDown, s.Fragmentation = fields["master_link_status"] == "down", number("mem_fragmentation_ratio")
	// Commands run on the main thread, so that is what fills up.
	s.cpuSeconds = cmp.Or(number("used_cpu_sys_main_thread")+number("used_cpu_user_main_thread"), number("used_cpu_sys")+number("used_cpu_user"))
}

// readReplica takes a line such as ip=10.0.0.2,port=6379,state=online,offset=9,lag=0.
func (s *Server) readReplica(line string) {
	fields := map[string]string{}
	for pair := range strings.SplitSeq(line, ",") {
		name, value, _ := strings.Cut(pair, "=")
		fields[name] = value
	}
	if lag, _ := strconv.Atoi(fields["lag"]); fields["state"] != "online" || lag > 10 {
		s.Lagging = append(s.Lagging, fields["ip"]+":"+fields["port"])
	}
}

func (s *Server) measureCPU(earlier []Server) {
	for _, before := range earlier {
		if before.Address == s.Address && before.cpuSeconds > 0 && s.cpuSeconds >= before.cpuSeconds {
			s.CPUPercent = new(100 * (s.cpuSeconds - before.cpuSeconds) / s.at.Sub(before.at).Seconds())
		}
	}
}
