package rest

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"odograph/middleware"
	"odograph/model"
)

const maxFieldErrors = 20

var (
	errInput    = model.Invalid("invalid_input", "%s: %s", "%s：%s")
	errNotJSON  = model.Malformed("invalid_json", "the body must be JSON: %s", "请求体必须是有效的 JSON：%s")
	errRequired = model.Invalid("invalid_input", "is required", "必填")
	errOther    = model.Invalid("invalid_input", "%s", "格式不正确（%s）")
)

// wordings gives Huma's messages, by how they start, in both languages. The rest of a message fills %s.
var wordings = []struct{ start, en, zh string }{
	{"unexpected property", "is not a field that can be sent here; /api/v1/openapi.json lists them%s", "不是可提交的字段%s"},
	{"expected length >= ", "needs at least %s characters", "至少需要 %s 个字符"},
	{"expected length <= ", "may have at most %s characters", "最多 %s 个字符"},
	{"expected number >= ", "must be at least %s", "不能小于 %s"},
	{"expected number <= ", "must be at most %s", "不能大于 %s"},
	{"expected number > ", "must be more than %s", "必须大于 %s"},
	{"expected array length >= ", "needs at least %s items", "至少需要 %s 项"},
	{"expected array length <= ", "may have at most %s items", "最多 %s 项"},
	{"expected value to be one of ", "must be one of %s", "必须是 %s 之一"},
	{"expected string to be RFC 3339 date-time", "must be a time such as 2027-01-02T08:00:00Z%s", "必须是形如 2027-01-02T08:00:00Z 的时间%s"},
	{"invalid date/time", "must be a time such as 2027-01-02T08:00:00Z, with a + written as %%2B%.0s", "必须是形如 2027-01-02T08:00:00Z 的时间%.0s"},
	{"expected integer", "must be a whole number, without quotation marks%s", "必须是整数%s"},
	{"expected boolean", "must be true or false, without quotation marks%s", "必须是 true 或 false%s"},
	{"expected string to be ", "must be %s", "格式不正确，应为：%s"},
}

// refuseInput answers in place of Huma when it refuses the input: its own errors echo what was sent.
func refuseInput(ctx huma.Context, _ string, value any) (any, error) {
	refusal, c := value.(*huma.ErrorModel), ctx.(*exchange).gin
	switch refusal.Status {
	case http.StatusRequestEntityTooLarge:
		middleware.Abort(c, &http.MaxBytesError{Limit: ctx.Operation().MaxBodyBytes})
	case http.StatusRequestTimeout, http.StatusInternalServerError:
		middleware.Abort(c, middleware.ErrBodyStalled)
	default:
		middleware.Abort(c, inputError(refusal))
	}
	return nil, nil
}

func inputError(refusal *huma.ErrorModel) *model.Error {
	if len(refusal.Errors) == 0 {
		return errNotJSON.With(refusal.Detail)
	}
	if refusal.Status == http.StatusBadRequest {
		return errNotJSON.With(refusal.Errors[len(refusal.Errors)-1].Message)
	}
	var parts []*model.Error
	for _, detail := range refusal.Errors[:min(len(refusal.Errors), maxFieldErrors)] {
		parts = append(parts, fieldError(detail))
	}
	whole := errInput.With(parts[0].Field, parts[0])
	whole.Parts = parts
	return whole
}

func fieldError(detail *huma.ErrorDetail) *model.Error {
	place, field, _ := strings.Cut(model.Clip(detail.Location, 200), ".")
	if name, missing := strings.CutPrefix(detail.Message, "expected required property "); missing {
		return errRequired.At(strings.TrimPrefix(field+"."+strings.TrimSuffix(name, " to be present"), "."))
	}
	if field == "" {
		field = place
	}
	for _, wording := range wordings {
		if rest, ok := strings.CutPrefix(detail.Message, wording.start); ok {
			return model.Invalid("invalid_input", wording.en, wording.zh).With(plain(rest)).At(field)
		}
	}
	return errOther.With(model.Clip(detail.Message, 200)).At(field)
}

// plain writes 1e+07 out, and takes the quotation marks off a list of choices.
func plain(text string) string {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.Trim(text, `"`)
}
