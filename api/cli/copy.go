package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"odograph/cache"
	"odograph/model"
	"odograph/service/fleet/history"
	"odograph/service/fleet/transfer"
	"odograph/service/store"
)

type copyCommand struct {
	settingsFlag
	ToMySQL           string `name:"to-mysql" placeholder:"DSN" env:"TO_MYSQL" xor:"tables" help:"Copy the database to this empty MySQL database."`
	ToClickHouse      string `name:"to-clickhouse" placeholder:"URL" env:"TO_CLICKHOUSE" xor:"history" help:"Copy history to this empty ClickHouse database."`
	HistoryToDatabase bool   `xor:"history" help:"Copy history from ClickHouse into the database."`
	Abandon           bool   `xor:"tables,history" help:"Give up a copy, finished or not, so that these settings serve again."`
}

func (*copyCommand) Help() string {
	return `Stop every node, and run this with the present settings. The flags name the new stores; the MySQL database must exist and be empty. If the copy is interrupted, run the same command again. It deletes nothing, and its last line says which settings to change. For example:

	odograph copy --to-mysql 'user:password@tcp(db:3306)/odograph'
	odograph copy --to-clickhouse 'http://user:password@host:8123/odograph'`
}

func (c *copyCommand) Validate() error {
	if c.ToMySQL == "" && c.ToClickHouse == "" && !c.HistoryToDatabase && !c.Abandon {
		return errors.New("give --to-mysql, --to-clickhouse or both")
	}
	return nil
}

func (c *copyCommand) Run(ctx context.Context, env Env) error {
	cfg, err := c.load(env)
	if err != nil {
		return err
	}
	if err := needInstallation(cfg); err != nil {
		return err
	}
	n := newNode(cfg, time.Now, env)
	defer n.Stop()
	job, err := n.openSource(ctx)
	if err != nil {
		return err
	}
	if c.Abandon {
		if err := transfer.Abandon(ctx, n.db); err != nil {
			return err
		}
		fmt.Fprintln(env.Out, "these settings serve again; drop the databases that the copy filled")
		return nil
	}
	changes, err := c.openTargets(ctx, n, job)
	if err != nil {
		return err
	}
	job.Progress = copyProgress(env.Err)
	if err := job.Run(ctx); ctx.Err() != nil {
		return errors.New("interrupted; run the same command again to go on")
	} else if err != nil {
		return err
	}
	fmt.Fprintf(env.Out, "the copy is complete (%s)\nkeep data.dir and nats.url, %s, and start odograph\n", job.Plan, strings.Join(changes, ", "))
	return nil
}

// openSource leaves Redis alone, which holds nothing that the database does not.
func (n *Node) openSource(ctx context.Context) (job *transfer.Copy, err error) {
	if err := n.claimDataDir(ctx); err != nil {
		return nil, err
	}
	if n.cache, err = cache.Open(ctx, model.RedisConfig{}, n.log); err != nil {
		return nil, err
	}
	n.onStop(n.cache.Close)
	if n.db, err = store.Open(ctx, n.cfg, n.cache, n.clock, n.log); err != nil {
		return nil, err
	}
	n.onStop(n.db.Close)
	return &transfer.Copy{From: n.db, To: n.db}, transfer.CheckSource(ctx, n.db)
}

// openTargets fills in the job, and returns how the settings must change after it.
func (c *copyCommand) openTargets(ctx context.Context, n *Node, job *transfer.Copy) (changes []string, err error) {
	if c.HistoryToDatabase && n.cfg.ClickHouse.URL == "" {
		return nil, errors.New("--history-to-database needs clickhouse.url, where history stands now")
	}
	if job.FromHistory, err = n.openHistory(ctx); err != nil {
		return nil, err
	}
	var plan []string
	if c.ToMySQL != "" {
		cfg := n.cfg
		cfg.MySQL.DSN = c.ToMySQL
		if err = transfer.Reserve(ctx, c.ToMySQL); err == nil {
			job.To, err = store.Open(ctx, cfg, n.cache, n.clock, n.log)
		}
		if err != nil {
			return nil, fmt.Errorf("--to-mysql: %w", err)
		}
		n.onStop(job.To.Close)
		dsn, _ := mysql.ParseDSN(cfg.MySQL.DSN) // Open has checked it
		plan, changes = append(plan, "the database to MySQL at "+dsn.Addr+"/"+dsn.DBName), append(changes, "set mysql.dsn to the new database")
	}
	if c.ToClickHouse != "" {
		target, err := history.OpenClickHouse(ctx, c.ToClickHouse)
		if err != nil {
			return nil, fmt.Errorf("--to-clickhouse: %w", err)
		}
		n.onStop(target.Close)
		job.ToHistory = target
		plan, changes = append(plan, "history to ClickHouse at "+target.String()), append(changes, "set clickhouse.url to the new database")
	}
	if c.HistoryToDatabase {
		job.ToHistory = history.NewSQL(job.To, n.cfg.Data.Dir)
		plan, changes = append(plan, "history to the database"), append(changes, "empty clickhouse.url")
	}
	job.Plan = model.Clip(strings.Join(plan, ", "), 250)
	return changes, nil
}

// copyProgress prints a line when a table is begun, when it is whole, and one a second in between.
func copyProgress(out io.Writer) func(table string, done, total int64) {
	var printed time.Time
	var last string
	return func(table string, done, total int64) {
		if done == total || table != last || time.Since(printed) >= time.Second {
			printed, last = time.Now(), table
			fmt.Fprintf(out, "%s: %d of %d rows\n", table, done, total)
		}
	}
}
