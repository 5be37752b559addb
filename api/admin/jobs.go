package admin

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/job"
	"odograph/model"
)

// RegisterJobs adds the operations on scheduled jobs.
func RegisterJobs(api *rest.API, scheduler *job.Scheduler) {
	jobs := rest.Resource{Path: "/jobs", Noun: "job", One: "job", Many: "jobs"}
	rest.List(api, jobs, scheduler.Jobs)
	rest.Get(api, jobs, scheduler.Job)
	rest.Create(api, jobs, scheduler.Create)
	rest.Update(api, jobs, scheduler.Update)
	rest.Delete(api, jobs, scheduler.Delete)
	rest.ListAt(api, model.Operation{
		ID: "listJobRuns", Method: http.MethodGet, Path: "/jobs/{id}/runs", Access: "job:list", Summary: "List a job's runs",
	}, scheduler.Runs)
	rest.Register(api, model.Operation{
		ID: "runJob", Method: http.MethodPost, Path: "/jobs/{id}/runs", Access: "job:edit", Status: http.StatusAccepted, Summary: "Run a job now",
	}, func(ctx context.Context, in *rest.ByID) (job.Run, error) { return scheduler.RunNow(ctx, in.ID) })
	rest.Register(api, model.Operation{
		ID: "previewSchedule", Method: http.MethodGet, Path: "/jobs/preview", Access: "job:list", Summary: "Get a schedule's next five times",
	}, func(ctx context.Context, q *job.PreviewQuery) (job.Preview, error) { return scheduler.Preview(ctx, *q) })
	rest.Register(api, model.Operation{
		ID: "listTasks", Method: http.MethodGet, Path: "/tasks", Access: "job:list", Summary: "List the tasks that a job can name",
	}, func(context.Context, *rest.None) (model.Page[job.Task], error) {
		tasks := scheduler.Tasks.All()
		return model.Page[job.Task]{Items: tasks, Total: int64(len(tasks))}, nil
	})
}
