package cache

import (
	"errors"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"odograph/model"
)

func clientOptions(cfg model.RedisConfig) (*redis.UniversalOptions, error) {
	switch {
	case (cfg.Mode == "sentinel") != (cfg.Master != ""):
		return nil, errors.New("redis.master: it names the master when redis.mode is sentinel, and only then")
	case cfg.Mode == "single" && len(cfg.Addrs) > 1:
		return nil, errors.New("redis.addrs: several addresses need redis.mode sentinel or cluster")
	case cfg.Mode == "cluster" && cfg.DB != 0:
		return nil, errors.New("redis.db: a cluster has only database 0")
	}
	trust, err := model.ClientTLS("redis", cfg.TLS, cfg.TLSCA)
	if err != nil {
		return nil, err
	}
	return &redis.UniversalOptions{
		Addrs: cfg.Addrs, MasterName: cfg.Master, IsClusterMode: cfg.Mode == "cluster", DB: cfg.DB,
		Username: cfg.Username, Password: cfg.Password, SentinelPassword: cfg.SentinelPassword, TLSConfig: trust,
		DialTimeout: cfg.Timeout, ReadTimeout: cfg.Timeout, WriteTimeout: cfg.Timeout, PoolTimeout: cfg.Timeout,
		MaxRetries: -1, DialerRetries: 1, ContextTimeoutEnabled: true, Protocol: 2, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}, nil
}
