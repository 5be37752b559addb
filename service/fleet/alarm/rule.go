package alarm

import (
	"math"
	"strings"
	"time"

	"odograph/model"
)

// The kinds of rule.
const (
	kindThreshold = "threshold"
	kindOffline   = "offline"
	kindEnter     = "enter"
	kindLeave     = "leave"
	kindPlan      = "plan"
	kindInsurance = "insurance"
)

var (
	errNeeded    = model.Invalid("required", "this kind of rule needs %s", "此类规则需要填写 %s")
	errValue     = model.Invalid("bad_value", "value is a number; with == or != it may be a boolean, or a text of up to 128 bytes", "value 须为数字；使用 == 或 != 时也可为布尔值或不超过 128 字节的文本").At("value")
	errNotNumber = model.Invalid("bad_value", "%s is never a text, so value cannot be one", "%s 不是文本字段，value 不能为文本").At("value")
	errNoField   = model.Invalid("bad_field", "a rule cannot watch ts", "规则不能监视 ts").At("field")
)

// Rule says when an alarm is raised, for which vehicles, and who is told.
type Rule struct {
	ID       int64  `json:"id"`
	Name     string `json:"name"`
	DeptID   int64  `json:"deptId"`
	Enabled  bool   `json:"enabled"`
	Severity string `json:"severity" enum:"info,warning,critical"`
	Kind     string `json:"kind" enum:"threshold,offline,enter,leave,plan,insurance"`

	Field           string   `json:"field,omitempty"`
	Op              string   `json:"op,omitempty"`
	Value           any      `json:"value,omitempty" gorm:"serializer:json"`
	Hysteresis      *float64 `json:"hysteresis,omitempty"`
	DurationSeconds int      `json:"durationSeconds"`
	Days            int      `json:"days,omitempty"`
	FenceIDs        []int64  `json:"fenceIds" gorm:"column:fence_ids;serializer:json"`
	FleetIDs        []int64  `json:"fleetIds" gorm:"column:fleet_ids;serializer:json"`

	WebhookURL    model.WebhookURL `json:"webhookUrl" export:"-" doc:"Only its host is shown."`
	WebhookSecret string           `json:"-"`
	Emails        []string         `json:"emails" gorm:"serializer:json"`
	Phones        []string         `json:"phones" gorm:"serializer:json"`
	Language      model.Language   `json:"-"` // of its mail and SMS

	AuthorID int64       `json:"authorId" doc:"Who saved it last."`
	Scope    model.Scope `json:"-" gorm:"serializer:json"` // what its author could see then
	// AfterSeq is where the journal stood when the rule was switched on.
	AfterSeq  uint64    `json:"-"`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// TableName is the table of rules.
func (Rule) TableName() string { return "alarm_rules" }

// checkCondition also drops what the rule's kind has no use for, and fills in its defaults.
func (r *Rule) checkCondition() *model.Error {
	if r.Kind != kindThreshold {
		r.Field, r.Op, r.Value, r.Hysteresis = "", "", nil, nil
	}
	if r.Kind != kindEnter && r.Kind != kindLeave {
		r.FenceIDs = []int64{}
	} else if len(r.FenceIDs) == 0 {
		return needed("fenceIds")
	}
	switch r.Kind {
	case kindPlan, kindInsurance:
		r.DurationSeconds = 0
		return nil
	case kindThreshold:
		r.Days = 0
		return r.checkThreshold()
	}
	r.Days = 0
	return nil
}

func needed(field string) *model.Error { return errNeeded.With(field).At(field) }

func (r *Rule) checkThreshold() *model.Error {
	switch r.Field = strings.TrimSpace(r.Field); {
	case r.Field == "":
		return needed("field")
	case r.Field == "ts":
		return errNoField
	case r.Op == "":
		return needed("op")
	}
	equality, tag := r.Op == "==" || r.Op == "!=", model.TagOf(r.Field)
	switch value := r.Value.(type) {
	case nil:
		return needed("value")
	case float64:
		return nil
	case bool:
		if equality {
			return nil
		}
	case string:
		if equality && tag != model.TagExtra && tag != model.TagGear {
			return errNotNumber.With(r.Field)
		}
		if equality && len(value) <= maxValueBytes {
			return nil
		}
	}
	return errValue
}

// clearValue returns what a value has to get back to before its alarm clears, or nil if the rule has no such band.
func (r *Rule) clearValue() *float64 {
	limit, isNumber := r.Value.(float64)
	if !isNumber || r.Op == "==" || r.Op == "!=" {
		return nil
	}
	band, least, most := usualBand(model.TagOf(r.Field), limit)
	if r.Hysteresis != nil {
		band = *r.Hysteresis
	}
	if r.Op[0] == '>' {
		band = -band
	}
	return new(min(max(math.Round((limit+band)*1e9)/1e9, least), most))
}

// usualBand returns a hysteresis that is wider than a field's noise, and the values that the field can take.
func usualBand(tag model.Tag, limit float64) (band, least, most float64) {
	least, most = math.Inf(-1), math.Inf(1)
	switch tag {
	case model.TagSoc:
		return 3, 0, 100
	case model.TagSpeed:
		return 5, 0, most
	case model.TagBatteryTemp, model.TagMotorTemp:
		return 3, least, most
	case model.TagCurrent, model.TagMotorTorque, model.TagAltitude:
		return max(5, math.Abs(limit)/10), least, most
	case model.TagVoltage:
		return math.Abs(limit) / 50, least, most
	case model.TagLat, model.TagLon:
		return 0.001, least, most
	case model.TagIgnition, model.TagCharging, model.TagLocked, model.TagDoors:
		return 0, least, most
	default:
		return math.Abs(limit) / 10, least, most
	}
}
