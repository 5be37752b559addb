package apitest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Redis is a redis-server that a test started.
type Redis struct {
	*Process
	Address string
	Dir     string
	Client  *redis.Client

	t    testing.TB
	args []string
}

// StartRedis starts a Redis without persistence, unless args add it, until the test ends.
func StartRedis(t testing.TB, args ...string) *Redis {
	t.Helper()
	return StartRedisWith(t, "", args...)
}

// StartRedisWith is StartRedis with the text of a settings file.
func StartRedisWith(t testing.TB, conf string, args ...string) *Redis {
	t.Helper()
	r := &Redis{t: t, Address: FreeAddress(t), Dir: t.TempDir()}
	file := filepath.Join(r.Dir, "redis.conf")
	require.NoError(t, os.WriteFile(file, []byte(conf), 0o600))
	host, port := r.hostPort()
	r.args = append([]string{file, "--bind", host, "--port", port, "--dir", r.Dir}, args...)
	if !slices.Contains(args, "--sentinel") {
		r.args = slices.Insert(r.args, 1, "--save", "", "--repl-diskless-sync-delay", "0")
	}
	r.Start()
	options := &redis.Options{Addr: r.Address}
	if at := slices.Index(args, "--requirepass"); at >= 0 {
		options.Password = args[at+1]
	}
	r.Client = redis.NewClient(options)
	t.Cleanup(func() {
		_ = r.Client.Close()
		r.Kill()
	})
	return r
}

func (r *Redis) hostPort() (host, port string) {
	host, port, _ = net.SplitHostPort(r.Address)
	return host, port
}

// Start starts the server again after Kill or Stop.
func (r *Redis) Start() {
	r.t.Helper()
	output := &Output{}
	r.Process = startProcess(r.t, exec.Command(Need(r.t, "redis-server"), r.args...), output)
	awaitPort(r.t, r.Address, r.Process, output)
}

func (r *Redis) replication(field string) string {
	return r.Client.InfoMap(context.Background(), "replication").Item("Replication", field)
}

// Redis returns a client of the server's Redis, which must be a real single one.
func (s *Server) Redis() *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: s.Settings["redis.addrs"]})
	s.t.Cleanup(func() { _ = client.Close() })
	require.NoError(s.t, client.Ping(context.Background()).Err())
	return client
}

// RedisGroup is several servers that act as one Redis, behind a password.
type RedisGroup struct {
	Servers  []*Redis // masters and replicas
	Settings Settings // that name the group
}

const groupPassword = "group-password"

func startMember(t testing.TB, args ...string) *Redis {
	return StartRedis(t, append(args, "--requirepass", groupPassword, "--masterauth", groupPassword)...)
}

// Masters returns the running servers that are masters now.
func (g *RedisGroup) Masters() []*Redis {
	return slices.DeleteFunc(slices.Clone(g.Servers), func(r *Redis) bool { return r.Exited() || r.replication("role") != "master" })
}

func addresses(servers []*Redis) string {
	var all []string
	for _, r := range servers {
		all = append(all, r.Address)
	}
	return strings.Join(all, ",")
}

// StartSentinel starts a master, two replicas and three sentinels, and returns when they could fail over.
func StartSentinel(t testing.TB) *RedisGroup {
	t.Helper()
	const name, password = "fleet", "sentinel-password"
	group := &RedisGroup{Servers: []*Redis{startMember(t)}}
	host, port := group.Servers[0].hostPort()
	for range 2 {
		replica := startMember(t, "--replicaof", host, port)
		Eventually(t, "the replica has its master's data", func() bool { return replica.replication("master_link_status") == "up" })
		group.Servers = append(group.Servers, replica)
	}
	conf := fmt.Sprintf("sentinel monitor %[1]s %s %s 2\nsentinel auth-pass %[1]s %[4]s\nsentinel down-after-milliseconds %[1]s 2000\nsentinel failover-timeout %[1]s 4000\n",
		name, host, port, groupPassword)
	var sentinels []*Redis
	for range 3 {
		sentinels = append(sentinels, StartRedisWith(t, conf, "--requirepass", password, "--sentinel"))
	}
	for _, sentinel := range sentinels {
		Eventually(t, "the sentinels know each other and the replicas", func() bool {
			return strings.Contains(sentinel.Client.Info(t.Context(), "sentinel").Val(), "slaves=2,sentinels=3")
		})
	}
	group.Settings = Settings{
		"redis.mode": "sentinel", "redis.addrs": addresses(sentinels), "redis.master": name, "redis.password": groupPassword, "redis.sentinel_password": password,
	}
	return group
}

// StartCluster starts three masters with a replica each.
func StartCluster(t testing.TB) *RedisGroup {
	t.Helper()
	group := &RedisGroup{}
	for range 6 {
		group.Servers = append(group.Servers, startClusterNode(t))
	}
	group.CLI(t, append(append([]string{"create"}, strings.Split(addresses(group.Servers), ",")...), "--cluster-replicas", "1")...)
	group.awaitCluster(t)
	group.Settings = Settings{"redis.mode": "cluster", "redis.addrs": addresses(group.Servers[:3]), "redis.password": groupPassword}
	return group
}

func startClusterNode(t testing.TB) *Redis {
	_, bus, _ := net.SplitHostPort(FreeAddress(t))
	return startMember(t, "--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout", "2000", "--repl-ping-replica-period", "1")
}

// AddMaster joins a new master without slots to the cluster.
func (g *RedisGroup) AddMaster(t testing.TB) *Redis {
	t.Helper()
	node := startClusterNode(t)
	g.CLI(t, "add-node", node.Address, g.Masters()[0].Address)
	g.Servers = append(g.Servers, node)
	g.awaitCluster(t)
	return node
}

// CLI runs redis-cli --cluster, as an operator would.
func (g *RedisGroup) CLI(t testing.TB, args ...string) {
	t.Helper()
	command := exec.Command(Need(t, "redis-cli"), append(append([]string{"-a", groupPassword, "--cluster"}, args...), "--cluster-yes")...)
	printed, err := command.CombinedOutput()
	require.NoError(t, err, "%s", printed[max(0, len(printed)-2000):])
}

func (g *RedisGroup) awaitCluster(t testing.TB) {
	for _, r := range g.Servers {
		Eventually(t, "every node knows the whole cluster", func() bool {
			if r.Exited() {
				return true
			}
			info, nodes := r.Client.ClusterInfo(t.Context()).Val(), r.Client.ClusterNodes(t.Context()).Val()
			return strings.Contains(info, "cluster_state:ok") && strings.Contains(info, fmt.Sprint("cluster_known_nodes:", len(g.Servers))) &&
				!strings.Contains(nodes, "handshake") && r.replication("master_link_status") != "down"
		})
	}
}
