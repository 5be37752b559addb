// Package job owns scheduled work: the named tasks that the product's parts register, the jobs that
// administrators make of them, and the log of runs. It promises that a job runs at most once for each
// scheduled time and never beside itself, across all nodes, whatever their clocks say and with or without Redis.
package job

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Task is work that a job can name.
type Task struct {
	Name          string `json:"name"`
	Description   string `json:"description"`
	DescriptionZh string `json:"descriptionZh"`
	// Cron, if set, is the schedule of a job that is made for the task once in an installation's life.
	Cron string `json:"cron,omitempty" doc:"The schedule that its built-in job starts with."`
	// Timeout is that job's; an hour if zero.
	Timeout time.Duration `json:"-"`
	// Run acts with every right, on any one node, and must return soon after its context ends.
	// Its text, such as "deleted 12 rows", goes to the run log. Neither text nor error may hold a secret.
	Run func(context.Context) (string, error) `json:"-"`
}

// Tasks is every task that the product knows. It is filled at start and then only read.
type Tasks struct{ all []Task }

// Register adds a task, named noun.verb.
func (t *Tasks) Register(task Task) {
	at, known := t.search(task.Name)
	if known || task.Description == "" || task.DescriptionZh == "" || task.Run == nil {
		panic("the task " + task.Name + " needs a name of its own, both descriptions and work to do")
	}
	t.all = slices.Insert(t.all, at, task)
}

// All returns the tasks by name.
func (t *Tasks) All() []Task { return t.all }

func (t *Tasks) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t.all, name, func(task Task, name string) int { return strings.Compare(task.Name, name) })
}
