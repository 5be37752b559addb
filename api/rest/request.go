package rest

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"odograph/model"
)

const formType = "multipart/form-data"

var (
	errParameter = model.Invalid("unknown_parameter", "there is no parameter %q here; use one of: %s", "不支持参数 %q，可用参数：%s")
	errQuery     = model.Malformed("bad_query", "the query cannot be read; write %% as %%25 and ; as %%3B", "无法解析查询参数，请将 %% 写作 %%25，; 写作 %%3B")
	errForm      = model.Malformed("form_not_taken",
		"send the file itself as the body, not a form; with curl, use --data-binary @FILE", "请直接以文件内容作为请求体，不要使用表单；curl 请用 --data-binary @文件")
)

// commonParameters are taken by many operations, and a script may add them to all its requests.
var commonParameters = []string{"page", "size", "sort", "q", "tz", "format", "limit", "wait", "from", "to", "vin"}

// checkRequest returns a check for what Huma would pass over in silence, on the operations where that gives
// a wrong result: a misspelt filter would list every record, and a misspelt dryRun would write.
func checkRequest(op *model.Operation, declared *huma.Operation) func(*http.Request) error {
	var names []string
	for _, parameter := range declared.Parameters {
		if parameter.In == "query" {
			names = append(names, parameter.Name)
		}
	}
	strict := slices.Contains(names, "page") || slices.Contains(names, "from") || slices.Contains(names, "format") || op.Method != http.MethodGet && len(names) > 0
	takesFile := len(op.Accepts) > 0 && !slices.Contains(op.Accepts, formType)
	return func(request *http.Request) error {
		switch {
		case takesFile && strings.HasPrefix(request.Header.Get("Content-Type"), formType):
			return errForm
		case strict && request.URL.RawQuery != "":
			return checkParameters(request.URL.RawQuery, names)
		}
		return nil
	}
}

// checkParameters lets a name pass that starts with _, as one does that only defeats caches.
func checkParameters(rawQuery string, names []string) error {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return errQuery
	}
	maps.DeleteFunc(query, func(name string, _ []string) bool {
		return slices.Contains(names, name) || slices.Contains(commonParameters, name) || strings.HasPrefix(name, "_")
	})
	if len(query) == 0 {
		return nil
	}
	unknown := model.Clip(slices.Min(slices.Collect(maps.Keys(query))), 64)
	nearestFirst := slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return sharedStart(b, unknown) - sharedStart(a, unknown) })
	return errParameter.With(unknown, strings.Join(nearestFirst, ", ")).At(unknown)
}

func sharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && strings.EqualFold(a[length:length+1], b[length:length+1]) {
		length++
	}
	return length
}
