package job

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"odograph/model"
)

var (
	errFields = model.Invalid("bad_cron",
		"a schedule has five fields (minute, hour, day, month, weekday) or six (seconds first), or is one of @hourly, @daily, @weekly, @monthly and @yearly",
		"表达式须为五段（分 时 日 月 周）或六段（秒在最前），或为 @hourly、@daily、@weekly、@monthly、@yearly 之一")
	errSyntax     = model.Invalid("bad_cron", "the schedule cannot be read: %s", "无法解析表达式：%s")
	errZonePrefix = model.Invalid("cron_time_zone", "name the time zone in its own field, not in the schedule", "请在时区字段中设置时区，不要写在表达式里")
	errEvery      = model.Invalid("cron_every",
		"@every counts from each node's start, so nodes would disagree; write the times, as in */5 * * * *", "@every 从各节点启动时起算，节点间会不一致；请写明时间，如 */5 * * * *")
	errYear   = model.Invalid("cron_year", "a seventh field, the year, can only be *", "第七段（年）只能是 *")
	errQuartz = model.Invalid("cron_quartz_only",
		"%q uses L, W or #, which only Quartz has; name the days instead", "%q 使用了仅 Quartz 支持的 L、W 或 #，请直接写明日期")
	errWeekdayNumber = model.Invalid("cron_weekday_number",
		"with six fields a weekday's number is ambiguous, since 1 is Sunday in Quartz and Monday in cron; write a name, such as MON or MON-FRI",
		"六段表达式中的星期数字有歧义（1 在 Quartz 中是周日，在 cron 中是周一），请写成 MON 或 MON-FRI 等名称")
	errStep = model.Invalid("cron_step",
		"the step in %q is longer than its field, which starts again after %d; use the next larger field", "%q 的步长超出该段范围（每 %d 重新计数），请改用更大的一段")
	errNever = model.Invalid("cron_never", "no date matches this schedule, so it would never run", "没有日期符合该表达式，任务永远不会执行")
)

var (
	parser      = cron.NewParser(cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	fieldSpans  = [6]int{60, 60, 24, 31, 12, 7}
	weekdayName = regexp.MustCompile(`(?i)SUN|MON|TUE|WED|THU|FRI|SAT`)
	step        = regexp.MustCompile(`/\+?(\d+)`)
	toSunday    = regexp.MustCompile(`^([0-6])-7$`)
)

// parseCron returns an expression's fields, to be read in UTC. It refuses whatever would not mean what its writer thinks.
func parseCron(text string) (*cron.SpecSchedule, *model.Error) {
	fields := strings.Fields(text)
	switch {
	case strings.Contains(text, "TZ="):
		return nil, errZonePrefix
	case strings.Contains(text, "@every"):
		return nil, errEvery
	case len(fields) != 1 || fields[0][0] != '@':
		var refusal *model.Error
		if fields, refusal = sixFields(fields); refusal != nil {
			return nil, refusal
		}
	}
	parsed, err := parser.Parse(strings.Join(fields, " "))
	if err != nil {
		return nil, errSyntax.With(err.Error())
	}
	spec := parsed.(*cron.SpecSchedule) // only @every gives another kind
	spec.Location = time.UTC
	// A field that is only commas parses as empty, and Next would search five years second by second.
	if slices.Contains([]uint64{spec.Second, spec.Minute, spec.Hour, spec.Dom, spec.Month, spec.Dow}, 0) ||
		spec.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, errNever
	}
	return spec, nil
}

// sixFields brings a cron or Quartz expression to the parser's form.
func sixFields(fields []string) ([]string, *model.Error) {
	classic := len(fields) == 5
	switch {
	case classic:
		fields = []string{"0", fields[0], fields[1], fields[2], fields[3], sundayAsZero(fields[4])}
	case len(fields) == 7 && fields[6] != "*":
		return nil, errYear
	case len(fields) != 6 && len(fields) != 7:
		return nil, errFields
	}
	weekdays := step.ReplaceAllString(weekdayName.ReplaceAllString(fields[5], ""), "")
	switch {
	case strings.ContainsAny(fields[3], "LlWw#"):
		return nil, errQuartz.With(fields[3])
	case strings.ContainsAny(weekdays, "LlWw#"):
		return nil, errQuartz.With(fields[5])
	case !classic && strings.ContainsAny(weekdays, "0123456789"):
		return nil, errWeekdayNumber
	}
	for i, span := range fieldSpans {
		for _, match := range step.FindAllStringSubmatch(fields[i], -1) {
			if length, _ := strconv.Atoi(match[1]); length > span {
				return nil, errStep.With(fields[i], span)
			}
		}
	}
	return fields[:6], nil
}

// sundayAsZero rewrites the 7 that crontab takes for Sunday, and the parser does not.
func sundayAsZero(field string) string {
	parts := strings.Split(field, ",")
	for i, part := range parts {
		if parts[i] = toSunday.ReplaceAllString(part, "$1-6,0"); part == "7" {
			parts[i] = "0"
		}
	}
	return strings.Join(parts, ",")
}
