package cache

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"odograph/model"
)

// Member is one Redis server.
type Member struct {
	Address string
	Master  bool
	Follows string // a replica's master
	Slots   string // a cluster master's
	Client  *redis.Client
}

// Servers finds the servers behind the node's Redis. Its connections pass by the breaker, so it still sees them in an outage.
type Servers struct {
	client *Client
	cfg    model.RedisConfig

	mu      sync.Mutex
	clients map[string]*redis.Client
	known   []Member
}

// NewServers takes the settings that the client was opened with.
func NewServers(client *Client, cfg model.RedisConfig) *Servers {
	return &Servers{client: client, cfg: cfg, clients: map[string]*redis.Client{}}
}

// Mode is single, sentinel, cluster or embedded.
func (s *Servers) Mode() string {
	if s.client.Embedded() {
		return "embedded"
	}
	return s.cfg.Mode
}

// Members returns the servers, each master before its replicas. If no one can be asked, they are the last that were known.
func (s *Servers) Members(ctx context.Context) ([]Member, error) {
	if s.client.Embedded() {
		return []Member{{Address: "in-process", Master: true, Client: s.client.Redis.(*redis.Client)}}, nil
	}
	options, err := clientOptions(s.cfg)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	found, err := s.find(ctx, options)
	if err != nil {
		return s.known, err
	}
	slices.SortFunc(found, func(a, b Member) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Follows, a.Address), cmp.Or(b.Follows, b.Address)), cmp.Compare(a.Follows, b.Follows), cmp.Compare(a.Address, b.Address))
	})
	for i := range found {
		found[i].Client = s.connect(options, found[i].Address)
	}
	s.known = found
	s.keepOnly(found)
	return found, nil
}

func (s *Servers) find(ctx context.Context, options *redis.UniversalOptions) (found []Member, err error) {
	switch s.cfg.Mode {
	case "sentinel":
		for _, address := range s.cfg.Addrs {
			if found, err = s.askSentinel(ctx, options, address); err == nil {
				break
			}
		}
		return found, err
	case "cluster":
		var addresses []string
		for _, member := range s.known {
			addresses = append(addresses, member.Address)
		}
		for _, address := range append(addresses, s.cfg.Addrs...) {
			var nodes string
			if nodes, err = s.connect(options, address).ClusterNodes(ctx).Result(); err == nil {
				return clusterMembers(nodes, address), nil
			}
		}
		return nil, err
	}
	return []Member{{Address: s.cfg.Addrs[0], Master: true}}, nil
}

func (s *Servers) askSentinel(ctx context.Context, options *redis.UniversalOptions, address string) ([]Member, error) {
	own := options.Simple()
	own.Addr, own.Username, own.Password, own.DB = address, options.SentinelUsername, options.SentinelPassword, 0
	sentinel := redis.NewSentinelClient(own)
	defer sentinel.Close()
	master, err := sentinel.Master(ctx, s.cfg.Master).Result()
	if err != nil {
		return nil, err
	}
	found := []Member{{Address: net.JoinHostPort(master["ip"], master["port"]), Master: true}}
	replicas, err := sentinel.Replicas(ctx, s.cfg.Master).Result()
	for _, replica := range replicas {
		found = append(found, Member{Address: net.JoinHostPort(replica["ip"], replica["port"]), Follows: found[0].Address})
	}
	return found, err
}

// clusterMembers reads CLUSTER NODES, whose lines are: id ip:port@bus flags master ping pong epoch link slots...
func clusterMembers(nodes, asked string) (found []Member) {
	addresses := map[string]string{}
	for line := range strings.Lines(nodes) {
		fields := strings.Fields(line)
		if len(fields) < 8 || strings.Contains(fields[2], "noaddr") || strings.Contains(fields[2], "handshake") {
			continue
		}
		address, _, _ := strings.Cut(fields[1], "@")
		at := strings.LastIndexByte(address, ':')
		if addresses[fields[0]] = asked; at > 0 { // a lone node does not know its own host
			addresses[fields[0]] = net.JoinHostPort(address[:at], address[at+1:])
		}
		// A master that failed over keeps its flag, but no slots.
		master := strings.Contains(fields[2], "master") && (len(fields) > 8 || !strings.Contains(fields[2], "fail"))
		found = append(found, Member{Address: addresses[fields[0]], Master: master, Follows: fields[3], Slots: model.Clip(strings.Join(fields[8:], " "), 200)})
	}
	for i := range found {
		found[i].Follows = addresses[found[i].Follows]
	}
	return found
}

func (s *Servers) connect(options *redis.UniversalOptions, address string) *redis.Client {
	if s.clients[address] == nil {
		own := options.Simple()
		own.Addr, own.PoolSize = address, 4
		s.clients[address] = redis.NewClient(own)
	}
	return s.clients[address]
}

func (s *Servers) keepOnly(members []Member) {
	for address, client := range s.clients {
		if !slices.ContainsFunc(members, func(m Member) bool { return m.Address == address }) {
			_ = client.Close()
			delete(s.clients, address)
		}
	}
}

// Close ends the connections.
func (s *Servers) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepOnly(nil)
}
