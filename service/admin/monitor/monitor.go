// Package monitor owns each node's report on its machine, its runtime and its database pool. Nodes leave
// theirs in the database, so any node shows all, and one that has died is shown as silent.
package monitor

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/store"
)

const (
	reportEvery    = 5 * time.Second
	silentAfter    = 20 // seconds
	forgottenAfter = 24 * 3600
)

// Service reports on this node, and reads the others' reports.
type Service struct {
	db     *store.DB
	gauge  *gauge
	latest atomic.Pointer[report]
}

// report is what a node stores of itself.
type report struct {
	Node Node
	Slow []SlowStatement
}

// SlowStatement is a slow statement of one node.
type SlowStatement struct {
	Node string `json:"node"`
	store.SlowStatement
}

// New makes the service, and takes the node's first figures.
func New(ctx context.Context, db *store.DB, name, version, dataDir string) *Service {
	s := &Service{db: db, gauge: newGauge(ctx, name, version, dataDir)}
	s.measure(ctx)
	return s
}

func (s *Service) measure(ctx context.Context) *report {
	r := &report{Node: s.gauge.read(ctx, s.db.SQL.Stats())}
	for _, statement := range s.db.SlowStatements() {
		r.Slow = append(r.Slow, SlowStatement{r.Node.Name, statement})
	}
	s.latest.Store(r)
	return r
}

// Run reports until ctx ends, and then takes the node off the list. A report that is not stored is made up for by the next.
func (s *Service) Run(ctx context.Context) error {
	ctx, name := store.Quietly(ctx), s.latest.Load().Node.Name
	store.Every(ctx, reportEvery, func() {
		if content, err := json.Marshal(s.measure(ctx)); err == nil && s.db.MySQL { // SQLite serves one node
			s.write(ctx, "REPLACE INTO nodes (name, alive_at, report) VALUES (?, "+s.db.EpochNow()+", ?)", name, string(content))
		}
	})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	s.write(ctx, "DELETE FROM nodes WHERE name = ? OR alive_at < "+s.db.EpochNow()+" - ?", name, forgottenAfter)
	return nil
}

// reports returns this node's, and the others' unless the database is down.
func (s *Service) reports(ctx context.Context) ([]report, error) {
	own := *s.latest.Load()
	own.Node.Answering = true
	all := []report{own}
	if s.db.Down() {
		return all, nil
	}
	var content string
	var age int64
	query := "SELECT report, " + s.db.EpochNow() + " - alive_at FROM nodes WHERE name <> ? AND alive_at > " + s.db.EpochNow() + " - ?"
	err := s.db.EachRow(ctx, query, []any{own.Node.Name, forgottenAfter}, []any{&content, &age}, func() error {
		var other report
		err := json.Unmarshal([]byte(content), &other)
		other.Node.Silent = age > silentAfter
		all = append(all, other)
		return err
	})
	return all, err
}

// Nodes lists the nodes by name.
func (s *Service) Nodes(ctx context.Context, q model.ListQuery) (model.Page[Node], error) {
	reports, err := s.reports(ctx)
	var nodes []Node
	for _, r := range reports {
		if contains(r.Node.Name, q.Q) {
			nodes = append(nodes, r.Node)
		}
	}
	slices.SortFunc(nodes, func(a, b Node) int { return strings.Compare(a.Name, b.Name) })
	return pageOf(nodes, q, "name", err)
}

// SlowStatements lists the latest slow statements of all nodes, newest first.
func (s *Service) SlowStatements(ctx context.Context, q model.ListQuery) (model.Page[SlowStatement], error) {
	reports, err := s.reports(ctx)
	var all []SlowStatement
	for _, r := range reports {
		all = append(all, r.Slow...)
	}
	all = slices.DeleteFunc(all, func(statement SlowStatement) bool { return !contains(statement.SQL, q.Q) })
	slices.SortFunc(all, func(a, b SlowStatement) int { return b.At.Compare(a.At) })
	return pageOf(all, q, "-at", err)
}

func contains(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

var errOneSort = model.Invalid("unknown_sort", "this list is sorted only by %s", "该列表只能按 %s 排序").At("sort")

func pageOf[T any](all []T, q model.ListQuery, sort string, err error) (model.Page[T], error) {
	if q.Sort != "" && q.Sort != sort {
		err = errOneSort.With(sort)
	}
	return model.PageOf(all, q), err
}

// write may fail: a node's row is renewed, or forgotten, by a later round.
func (s *Service) write(ctx context.Context, statement string, args ...any) {
	_ = s.db.Write(ctx, func(query *gorm.DB) error { return query.Exec(statement, args...).Error })
}
