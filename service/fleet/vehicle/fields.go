package vehicle

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"odograph/model"
)

// The limits of a vehicle's labels and secret.
const (
	maxLabels      = 20
	maxLabelName   = 40
	maxLabelValue  = 100
	maxSecretBytes = 128
)

var (
	errVIN        = model.Invalid("bad_vin", "%q is not a VIN: use 3 to 32 letters, digits or hyphens", "%q 不是有效的 VIN：应为 3 到 32 位字母、数字或连字符")
	errVINTaken   = model.Conflict("vin_taken", "the VIN %s is already registered", "VIN %s 已登记")
	errTooLong    = model.Invalid("too_long", "use at most %d characters", "最多 %d 个字符")
	errControl    = model.Invalid("control_character", "remove the line break or control character", "请删除换行符或控制字符")
	errPhone      = model.Invalid("bad_phone", "a phone number has 3 to 20 digits, and may have +, spaces, hyphens and brackets", "电话号码应为 3 到 20 位数字，可含 +、空格、连字符和括号")
	errYear       = model.Invalid("bad_year", "the year must be from 1971 to 9999", "年份应在 1971 到 9999 之间")
	errManyLabels = model.Invalid("too_many_labels", "a vehicle has at most %d labels", "一辆车最多 %d 个标签")
	errLabelName  = model.Invalid("bad_label", "%q cannot name a label: use 1 to 40 characters, without : or =", "%q 不能作为标签名：应为 1 到 40 个字符，且不含 : 或 =")
	errSecret     = model.Invalid("bad_secret", "a secret has 1 to 128 bytes and no control character", "密钥应为 1 到 128 字节，且不含控制字符")
)

// Fields are those of a vehicle that can be set. What is left out stays as it is.
type Fields struct {
	Secret             *string                   `json:"secret,omitempty" doc:"The MQTT password. A new vehicle without one gets a random one."`
	DeptID             *int64                    `json:"deptId,omitempty" doc:"For a new vehicle, the caller's by default."`
	FleetID            model.Nullable[int64]     `json:"fleetId,omitzero" nullable:"true" doc:"null or 0 takes the vehicle out of its fleet."`
	Plate              *string                   `json:"plate,omitempty"`
	Model              *string                   `json:"model,omitempty"`
	OwnerName          *string                   `json:"ownerName,omitempty"`
	OwnerPhone         *string                   `json:"ownerPhone,omitempty" doc:"A masked number changes nothing."`
	DeviceSN           *string                   `json:"deviceSn,omitempty"`
	ICCID              *string                   `json:"iccid,omitempty"`
	Plan               *string                   `json:"plan,omitempty"`
	PlanExpiresAt      model.Nullable[time.Time] `json:"planExpiresAt,omitzero" nullable:"true"`
	InsuranceExpiresAt model.Nullable[time.Time] `json:"insuranceExpiresAt,omitzero" nullable:"true"`
	Labels             map[string]string         `json:"labels,omitempty" doc:"Replaces all labels."`
	Enabled            *bool                     `json:"enabled,omitempty" doc:"A disabled vehicle cannot connect."`
}

// textField is one of a vehicle's plain text fields.
type textField struct {
	name  string
	limit int // characters
	of    func(*model.Vehicle) *string
	sent  func(*Fields) **string
}

var textFields = []textField{
	{"plate", 32, func(v *model.Vehicle) *string { return &v.Plate }, func(f *Fields) **string { return &f.Plate }},
	{"model", 64, func(v *model.Vehicle) *string { return &v.Model }, func(f *Fields) **string { return &f.Model }},
	{"ownerName", 64, func(v *model.Vehicle) *string { return &v.OwnerName }, func(f *Fields) **string { return &f.OwnerName }},
	{"ownerPhone", 32, func(v *model.Vehicle) *string { return &v.OwnerPhone }, func(f *Fields) **string { return &f.OwnerPhone }},
	{"deviceSn", 64, func(v *model.Vehicle) *string { return &v.DeviceSN }, func(f *Fields) **string { return &f.DeviceSN }},
	{"iccid", 32, func(v *model.Vehicle) *string { return &v.ICCID }, func(f *Fields) **string { return &f.ICCID }},
	{"plan", 64, func(v *model.Vehicle) *string { return &v.Plan }, func(f *Fields) **string { return &f.Plan }},
}

// check returns a fault for each field whose value is wrong in itself.
func (f *Fields) check() (faults []*model.Error) {
	note := func(field string, fault *model.Error) {
		if fault != nil {
			faults = append(faults, fault.At(field))
		}
	}
	for _, field := range textFields {
		if text := *field.sent(f); text != nil {
			note(field.name, checkText(*text, field.limit))
		}
	}
	if f.Plate != nil {
		note("plate", checkPlate(*f.Plate))
	}
	if f.OwnerPhone != nil && !isPhone(*f.OwnerPhone) {
		note("ownerPhone", errPhone)
	}
	if f.Secret != nil && (*f.Secret == "" || len(*f.Secret) > maxSecretBytes || strings.ContainsFunc(*f.Secret, unicode.IsControl)) {
		note("secret", errSecret)
	}
	note("planExpiresAt", checkYear(f.PlanExpiresAt.Value))
	note("insuranceExpiresAt", checkYear(f.InsuranceExpiresAt.Value))
	if len(f.Labels) > maxLabels {
		return append(faults, errManyLabels.With(maxLabels).At("labels"))
	}
	for _, name := range slices.Sorted(maps.Keys(f.Labels)) {
		note("labels", checkLabelName(name))
		note("labels."+name, checkText(f.Labels[name], maxLabelValue))
	}
	return faults
}

// tidy is text as it is stored: an é is the same whether it came as one character or, from a Mac, as two.
func tidy(text string) string { return norm.NFC.String(strings.TrimSpace(text)) }

func checkText(text string, limit int) *model.Error {
	switch text = tidy(text); {
	case utf8.RuneCountInString(text) > limit:
		return errTooLong.With(limit)
	case strings.ContainsFunc(text, unicode.IsControl):
		return errControl
	case mixesAlphabets(text):
		return errGarbled.With(text)
	}
	return nil
}

func checkYear(t *time.Time) *model.Error {
	if t != nil && (t.UTC().Year() < 1971 || t.UTC().Year() > 9999) {
		return errYear
	}
	return nil
}

func checkLabelName(name string) *model.Error {
	if name == "" || name != strings.TrimSpace(name) || strings.ContainsAny(name, ":=") || checkText(name, maxLabelName) != nil {
		return errLabelName.With(model.Clip(name, 100))
	}
	return nil
}

var phoneForm = regexp.MustCompile(`^(\(?\+)?([ ().\-/]*\d){3,20}\)?$`)

func isPhone(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || isMasked(text) || phoneForm.MatchString(text)
}

func isMasked(text string) bool { return strings.Contains(text, "**") }

// maskPhone keeps the last four characters of a long number and the first three, fewer of a short one.
func maskPhone(phone string) string {
	switch n := len(phone); {
	case n == 0:
		return ""
	case n >= 11:
		return phone[:3] + "****" + phone[n-4:]
	case n >= 7:
		return "****" + phone[n-3:]
	}
	return "****"
}

// apply copies the checked fields that were sent.
func (f *Fields) apply(v *model.Vehicle) {
	for _, field := range textFields {
		if text := *field.sent(f); text != nil && (field.name != "ownerPhone" || !isMasked(*text)) {
			*field.of(v) = tidy(*text)
		}
	}
	if f.Secret != nil {
		v.SecretHash = model.HashVehicleSecret(v.VIN, *f.Secret)
	}
	if f.DeptID != nil {
		v.DeptID = *f.DeptID
	}
	if f.FleetID.Sent {
		v.FleetID = f.fleet()
	}
	if f.Enabled != nil {
		v.Enabled = *f.Enabled
	}
	applyTime(&v.PlanExpiresAt, f.PlanExpiresAt)
	applyTime(&v.InsuranceExpiresAt, f.InsuranceExpiresAt)
	if f.Labels != nil {
		v.Labels = withLabels(nil, f.Labels)
	}
}

func (f *Fields) fleet() int64 {
	if f.FleetID.Value == nil {
		return 0
	}
	return *f.FleetID.Value
}

func applyTime(field **time.Time, sent model.Nullable[time.Time]) {
	if sent.Value != nil {
		*field = new(sent.Value.UTC().Truncate(time.Millisecond))
	} else if sent.Sent {
		*field = nil
	}
}

// withLabels returns a copy of labels with the changes made. An empty value removes its label.
func withLabels(labels, changes map[string]string) map[string]string {
	merged := make(map[string]string, len(labels)+len(changes))
	maps.Copy(merged, labels)
	for name, value := range changes {
		if merged[name] = tidy(value); merged[name] == "" {
			delete(merged, name)
		}
	}
	return merged
}

// same tells whether an update changes nothing.
func (u *update) same() bool {
	if u.before == nil {
		return false
	}
	a, b := *u.before, u.after
	return a.DeptID == b.DeptID && a.FleetID == b.FleetID && a.Enabled == b.Enabled && a.SecretHash == b.SecretHash &&
		sameTime(a.PlanExpiresAt, b.PlanExpiresAt) && sameTime(a.InsuranceExpiresAt, b.InsuranceExpiresAt) && maps.Equal(a.Labels, b.Labels) &&
		!slices.ContainsFunc(textFields, func(field textField) bool { return *field.of(u.before) != *field.of(&u.after) })
}

func sameTime(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }
