package inspect

import (
	"context"
	"slices"
	"strings"
	"time"

	"odograph/cache"
	"odograph/model"
)

const busyPercent = 60

// What can be wrong. They are errors only to have a code and both languages.
var (
	foundLost     = model.Unavailable("servers_unknown", "no sentinel or cluster node answers, so the servers are those last seen", "哨兵或集群节点均无响应，所列服务器为最近一次所见")
	foundDown     = model.Unavailable("server_down", "the %s %s does not answer", "%s %s 无响应")
	foundReplica  = model.Unavailable("broken_replica", "the replica %s is not keeping up with its master", "副本 %s 未能与主节点保持同步")
	foundAlone    = model.Unavailable("no_replica", "the master %s has no replica to take over", "主节点 %s 没有可接管的副本")
	foundCluster  = model.Unavailable("cluster_failing", "%s says that the cluster's state is %s", "%s 报告集群状态为 %s")
	foundBusy     = model.Unavailable("shard_busy", "%s uses %.0f%% of a CPU core; above %d%%, add a shard", "%s 的 CPU 占用为 %.0f%%；超过 %d%% 时应增加分片")
	foundNoLimit  = model.Unavailable("no_maxmemory", "%s has no maxmemory, so it can grow until the system kills it", "%s 未设置 maxmemory，可能持续增长直至被系统终止")
	foundOverSize = model.Unavailable("maxmemory_too_high",
		"the maxmemory of %s is over three quarters of its machine's, which leaves no room for a fork", "%s 的 maxmemory 超过机器内存的四分之三，没有为 fork 留出余量")
	foundFull   = model.Unavailable("memory_nearly_full", "%s uses %d%% of its maxmemory", "%s 已使用 maxmemory 的 %d%%")
	foundPolicy = model.Unavailable("eviction_policy",
		"%s has maxmemory-policy %s; use volatile-lru, which makes room but keeps the Bloom filter and the versions",
		"%s 的 maxmemory-policy 为 %s；请使用 volatile-lru，既能腾出空间，又能保留布隆过滤器和版本号")
	foundSlow     = model.Unavailable("slow_commands", "slow commands in the last day: %d; the slowest was %s, at %.0f ms", "最近一天有 %d 条慢命令，最慢的是 %s，耗时 %.0f 毫秒")
	foundLarge    = model.Unavailable("value_too_large", "values over %d KB: %d, such as %s", "超过 %d KB 的值有 %d 个，例如 %s")
	foundNoExpiry = model.Unavailable("key_without_expiry", "keys without expiry: %d, such as %s", "没有过期时间的键有 %d 个，例如 %s")
)

// Finding is something that needs an operator's eye.
type Finding struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func inLanguageOf(ctx context.Context, problems []*model.Error) []Finding {
	findings := []Finding{}
	for _, problem := range problems {
		findings = append(findings, Finding{problem.Code, problem.Message(model.RequestOf(ctx).Language)})
	}
	return findings
}

type problems []*model.Error

func (p *problems) add(holds bool, problem *model.Error, args ...any) {
	if holds {
		*p = append(*p, problem.With(args...))
	}
}

func (s Server) busy() bool { return s.CPUPercent != nil && *s.CPUPercent > busyPercent }

func (v *survey) findings() (found problems) {
	if v.embedded {
		return nil
	}
	found.add(v.lost, foundLost)
	for _, s := range v.servers {
		found.add(!s.Up, foundDown, s.Role, s.Address)
		found.add(s.LinkDown, foundReplica, s.Address)
		for _, replica := range s.Lagging {
			found.add(true, foundReplica, replica)
		}
		found.add(s.Up && s.Role == "master" && s.Replicas == 0 && len(v.servers) > 1, foundAlone, s.Address)
		found.add(s.ClusterState != "" && s.ClusterState != "ok", foundCluster, s.Address, s.ClusterState)
		if s.busy() {
			found.add(true, foundBusy, s.Address, *s.CPUPercent, busyPercent)
		}
		if s.Role == "master" && s.Policy != "" {
			found.add(s.MaxMemory == 0, foundNoLimit, s.Address)
			found.add(s.SystemMemory > 0 && s.MaxMemory > s.SystemMemory/4*3, foundOverSize, s.Address)
			found.add(s.MaxMemory > 0 && s.MemoryBytes > s.MaxMemory/10*9, foundFull, s.Address, 100*s.MemoryBytes/max(s.MaxMemory, 1))
			found.add(!strings.HasPrefix(s.Policy, "volatile-l"), foundPolicy, s.Address, s.Policy)
		}
	}
	recent := slices.DeleteFunc(slices.Clone(v.slowLog), func(c SlowCommand) bool { return time.Since(c.At) > 24*time.Hour })
	var slowest SlowCommand
	for _, command := range recent {
		if command.DurationMs >= slowest.DurationMs {
			slowest = command
		}
	}
	found.add(len(recent) > 0, foundSlow, len(recent), slowest.Command, slowest.DurationMs)
	return found
}

func (k *Keys) findings() (found problems) {
	found.add(k.large.count > 0, foundLarge, cache.MaxValueSize/1000, k.large.count, strings.Join(k.large.names, ", "))
	found.add(k.lasting.count > 0, foundNoExpiry, k.lasting.count, strings.Join(k.lasting.names, ", "))
	return found
}
