package model

import (
	"bytes"
	"math"
	"time"
	"unicode/utf8"
)

// Limits of what a device sends.
const (
	MaxPacketBytes     = 256 << 10 // an MQTT packet, or the body of an HTTP post
	MaxReportsInArray  = 1000
	MaxReportFields    = 100
	MaxVehicleFields   = 500
	MaxFieldNameBytes  = 128
	MaxFieldTextBytes  = 1024
	MaxReportBytes     = 32 << 10 // as Fields
	MaxSetAsideBytes   = 2048     // how much of a payload that is set aside is kept
	MaxReportTimeAhead = 5 * time.Minute
	MaxReportAge       = 15 * 8766 * time.Hour // 15 years
)

// Why a payload or a report is set aside. After the last two, the report's other fields are kept.
const (
	AsideBadJSON        = "bad_json"
	AsideNotAnObject    = "not_an_object"
	AsideTooManyReports = "too_many_reports"
	AsideTooManyFields  = "too_many_fields"
	AsideTooLarge       = "too_large"
	AsideBadTime        = "bad_time"
	AsideTimeAhead      = "time_ahead"
	AsideTimeTooOld     = "time_too_old"
	AsideBadPosition    = "bad_position"
	AsideBadField       = "bad_field"
)

type fieldType byte

const (
	numberField fieldType = iota
	integerField
	booleanField
	textField
)

const unbounded = math.MaxFloat64

var knownFields = [KnownTags]struct {
	name     string
	is       fieldType
	min, max float64
}{
	TagLat:         {"lat", numberField, -90, 90},
	TagLon:         {"lon", numberField, -180, 180},
	TagAltitude:    {"altitude", numberField, -unbounded, unbounded},
	TagHeading:     {"heading", numberField, 0, 360},
	TagSpeed:       {"speed", numberField, 0, 400},
	TagOdometer:    {"odometer", numberField, 0, unbounded},
	TagRange:       {"range", numberField, 0, unbounded},
	TagSoc:         {"soc", numberField, 0, 100},
	TagVoltage:     {"voltage", numberField, -unbounded, unbounded},
	TagCurrent:     {"current", numberField, -unbounded, unbounded},
	TagBatteryTemp: {"batteryTemp", numberField, -unbounded, unbounded},
	TagMotorRpm:    {"motorRpm", numberField, -unbounded, unbounded},
	TagMotorTorque: {"motorTorque", numberField, -unbounded, unbounded},
	TagMotorTemp:   {"motorTemp", numberField, -unbounded, unbounded},
	TagGear:        {name: "gear", is: textField},
	TagIgnition:    {name: "ignition", is: booleanField},
	TagCharging:    {name: "charging", is: booleanField},
	TagLocked:      {name: "locked", is: booleanField},
	TagDoors:       {"doors", integerField, 0, math.MaxUint32},
}

// coerce returns v as a known field must hold it, or nil if v makes no sense there.
func (t Tag) coerce(v Value) Value {
	rule := &knownFields[t]
	switch rule.is {
	case textField:
		if v.IsNumber() {
			return appendSized(nil, formText, v.AppendJSON(nil))
		}
		if v[0] == formText {
			return v
		}
	case booleanField:
		return asBoolean(v)
	default:
		v = asNumber(v)
		if f, ok := v.Float(); ok && rule.min <= f && f <= rule.max && (rule.is == numberField || v[0] == formDecimal) {
			return v
		}
	}
	return nil
}

// asNumber returns a number, also one that was sent as a text, and else nil.
func asNumber(v Value) Value {
	if v.IsNumber() {
		return v
	}
	text, _ := v.Text()
	s := scanner{in: bytes.TrimPrefix(bytes.TrimSpace(text), []byte("+"))}
	for len(s.in) > s.at+1 && s.in[s.at] == '0' && '0' <= s.in[s.at+1] && s.in[s.at+1] <= '9' {
		s.at++ // trackers pad with zeros: "040.5"
	}
	if number, ok := s.number(nil); ok && s.done() {
		return number
	}
	return nil
}

func asBoolean(v Value) Value {
	if _, ok := v.Bool(); ok {
		return v
	}
	text, _ := v.Text()
	switch f, isNumber := asNumber(v).Float(); {
	case isNumber && f == 1, bytes.EqualFold(text, []byte("true")):
		return Value{formTrue}
	case isNumber && f == 0, bytes.EqualFold(text, []byte("false")):
		return Value{formFalse}
	}
	return nil
}

// reportTime returns a ts in epoch milliseconds, or the reason to set its report aside.
func reportTime(v Value, arrival int64) (ts int64, aside string) {
	ms, ok := asNumber(v).Float()
	if !ok {
		text, _ := v.Text()
		t, err := time.Parse(time.RFC3339, string(bytes.ToUpper(bytes.TrimSpace(text))))
		if err != nil {
			return 0, AsideBadTime
		}
		ms = float64(t.UnixMilli())
	} else if ms < 1e11 { // as seconds this is the year 5138, as milliseconds 1973
		ms *= 1000
	}
	switch ahead := ms - float64(arrival); {
	case ahead > float64(MaxReportTimeAhead.Milliseconds()):
		return 0, AsideTimeAhead
	case -ahead > float64(MaxReportAge.Milliseconds()):
		return 0, AsideTimeTooOld
	}
	return int64(math.Round(ms)), ""
}

// usableExtraName refuses receivedAt because history puts the time of arrival under that name.
func usableExtraName(name []byte) bool {
	return len(name) > 0 && len(name) <= MaxFieldNameBytes && utf8.Valid(name) && string(name) != "receivedAt"
}
