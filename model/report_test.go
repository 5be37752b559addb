package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const arrivalMs = 1767225700000

const usualReport = `{"ts":1767225600000,"lat":31.230416,"lon":121.473701,"speed":42.5,"heading":271,"odometer":48211.7,"soc":63,` +
	`"voltage":371.2,"current":-48.9,"motorRpm":4210,"motorTorque":88.4,"altitude":12,"range":312,"motorTemp":61,` +
	`"batteryTemp":29,"gear":"D","ignition":true,"charging":false,"locked":true,"doors":0}`

// outcomes gives each report that is kept without its time of arrival, and each reason in brackets.
func outcomes(payload string) string {
	var parts []string
	for _, d := range new(ReportDecoder).Decode([]byte(payload), arrivalMs) {
		if d.Kept {
			text := string(d.Report.AppendJSON(nil))
			parts = append(parts, strings.NewReplacer(`"ts":1767225700000,`, "", `"ts":1767225700000`, "").Replace(text))
		}
		if d.Aside != "" {
			parts = append(parts, "["+strings.TrimSpace(d.Aside+" "+d.LeftOut)+"]")
		}
	}
	return strings.Join(parts, " ")
}

func manyFields(n int, value string) string {
	members := make([]string, n)
	for i := range members {
		members[i] = fmt.Sprintf(`"f%03d":%s`, i, value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

var reportCases = map[string]string{
	`{"ts":1767225600}`:                  `{"ts":1767225600000}`,
	`{"ts":1767225600.25}`:               `{"ts":1767225600250}`,
	`{"ts":"1767225600000"}`:             `{"ts":1767225600000}`,
	`{"ts":1.7672256e12}`:                `{"ts":1767225600000}`,
	`{"ts":"2026-01-01T08:00:00+08:00"}`: `{"ts":1767225600000}`,
	`{"ts":null}`:                        `{}`,
	`{"ts":1767226000000}`:               `{"ts":1767226000000}`,
	`{"ts":1767226000001}`:               `[time_ahead]`,
	`{"ts":0}`:                           `[time_too_old]`,
	`{"ts":"2006-05-18T00:00:00Z"}`:      `[time_too_old]`,
	`{"ts":"2032-90-02T00:00:00Z"}`:      `[bad_time]`,
	`{"ts":true}`:                        `[bad_time]`,

	`{"lat":0,"lon":0,"soc":5}`:  `{"soc":5} [bad_position lat,lon]`,
	`{"lat":91,"lon":3,"soc":5}`: `{"soc":5} [bad_position lat,lon]`,
	`{"lat":1,"soc":5}`:          `{"soc":5} [bad_position lat,lon]`,
	`{"lon":-180,"lat":0}`:       `{"lat":0,"lon":-180}`,

	`{"speed":"040.50","ignition":1,"locked":"FALSE","gear":3}`: `{"speed":40.5,"gear":"3","ignition":true,"locked":false}`,
	`{"soc":255,"speed":-1,"doors":1.5,"charging":2,"range":9}`: `{"range":9} [bad_field charging,doors,soc,speed]`,
	`{"soc":null,"iccid":"000123"}`:                             `{"iccid":"000123"}`,
	`{"z":1,"a":{"b":[1,"}"]},"receivedAt":1,"z":2,"b":true}`:   `{"b":true,"z":2} [bad_field a,receivedAt]`,
	`{"name":"\u4eac \"A\"\n"}`:                                 `{"name":"京 \"A\"\u000a"}`,
	"{\"name\":\"\xbe\xa9\"}":                                   `{} [bad_field name]`,

	`{"a":89652900000000000001,"b":9007199254740993,"c":-0.000001,"d":1.50e3,"e":1e400,"f":-0.0}`: `{"a":89652900000000000001,"b":9007199254740993,"c":-0.000001,"d":1500,"e":1e400,"f":0}`,

	"\xef\xbb\xbf {\r\n \"soc\" : 5 }\r\n\x00": `{"soc":5}`,

	``:                                    `[bad_json]`,
	`{"soc":5`:                            `[bad_json]`,
	`{"soc":5}}`:                          `[bad_json]`,
	`42`:                                  `[not_an_object]`,
	`[]`:                                  ``,
	`[`:                                   `[bad_json]`,
	`[{"soc":1}`:                          `{"soc":1} [bad_json]`,
	`[{"soc":1},{"so`:                     `{"soc":1} [bad_json]`,
	`[{"soc":1},7,{"ts":0},{"soc":2}]`:    `{"soc":1} [not_an_object] [time_too_old] {"soc":2}`,
	`[{"soc":1},{"soc":NaN},{"soc":2}] x`: `{"soc":1} [bad_json] {"soc":2} [bad_json]`,
}

func TestReportsAreCheckedAndCoerced(t *testing.T) {
	for payload, want := range reportCases {
		assert.Equal(t, want, outcomes(payload), payload)
	}
}

func TestReportLimitsHoldExactly(t *testing.T) {
	assert.Equal(t, manyFields(MaxReportFields, "1"), outcomes(manyFields(MaxReportFields, "1")))
	assert.Equal(t, "[too_many_fields]", outcomes(manyFields(MaxReportFields+1, "1")))
	array := func(n int) string { return "[" + strings.Repeat("{},", n-1) + "{}]" }
	assert.Equal(t, MaxReportsInArray, strings.Count(outcomes(array(MaxReportsInArray)), "{}"))
	assert.Equal(t, "[too_many_reports]", outcomes(array(MaxReportsInArray+1)))
	longest := strconv.Quote(strings.Repeat("x", MaxFieldTextBytes))
	assert.Equal(t, manyFields(1, longest), outcomes(manyFields(1, longest)))
	assert.Equal(t, "{} [bad_field f000]", outcomes(manyFields(1, `"x`+longest[1:])))
	assert.Equal(t, "[too_large]", outcomes(manyFields(40, longest)))
	assert.Equal(t, "[not_an_object] [bad_json]", outcomes(strings.Repeat("[", MaxPacketBytes)))
}

func TestEqualContentGivesEqualBytes(t *testing.T) {
	fields := func(payload string) Fields {
		return new(ReportDecoder).Decode([]byte(payload), arrivalMs)[0].Report.Fields
	}
	one := fields(`{"soc":50,"b":1500,"a":"x","ignition":true}`)
	assert.Equal(t, one, fields(`{"a":"\u0078","ignition":"1","b":1.5E+3,"soc":"50.00","gone":null}`))
	assert.NotEqual(t, one.Hash(), fields(`{"soc":50,"b":"1500","a":"x","ignition":true}`).Hash())
	assert.Equal(t, "1500", one.Find("b").String())
	assert.Nil(t, one.Find("speed"))
}

func TestAUsualReportIsDecodedAndPrintedWithoutAllocating(t *testing.T) {
	var d ReportDecoder
	payload, text := []byte(usualReport), make([]byte, 0, 1024)
	assert.Zero(t, testing.AllocsPerRun(10, func() { text = d.Decode(payload, arrivalMs)[0].Report.AppendJSON(text[:0]) }))
	assert.JSONEq(t, usualReport, string(text))
}

func FuzzReportDecoder(f *testing.F) {
	f.Add([]byte(usualReport))
	for payload := range reportCases {
		f.Add([]byte(payload))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, d := range new(ReportDecoder).Decode(payload, arrivalMs) {
			if d.Aside == AsideBadJSON {
				require.False(t, json.Valid(payload), "valid JSON was called broken")
			}
			if !d.Kept {
				continue
			}
			text := d.Report.AppendJSON(nil)
			require.True(t, json.Valid(text) && utf8.Valid(text), "%s", text)
			again := new(ReportDecoder).Decode(text, arrivalMs)[0]
			require.Equal(t, d.Report.AppendJSON(nil), again.Report.AppendJSON(nil))
			require.True(t, bytes.Equal(d.Report.Fields, again.Report.Fields), "the form is not canonical")
			if d.Aside == "" {
				requireExtrasAsSent(t, d)
			}
		}
	})
}

// requireExtrasAsSent compares the extra fields with what encoding/json reads.
func requireExtrasAsSent(t *testing.T, d Decoded) {
	var sent map[string]any
	reference := json.NewDecoder(bytes.NewReader(d.Source))
	reference.UseNumber()
	require.NoError(t, reference.Decode(&sent))
	for name, want := range sent {
		if name == "ts" || TagOf(name) != TagExtra || want == nil {
			continue
		}
		got := d.Report.Fields.Find(name)
		if number, ok := want.(json.Number); !ok || got.String() == number.String() {
			require.Equal(t, fmt.Sprint(want), got.String())
		} else {
			a, _ := new(big.Rat).SetString(number.String())
			b, _ := new(big.Rat).SetString(got.String())
			require.Zero(t, a.Cmp(b), "%s became %s", number, got)
			nearest, _ := number.Float64()
			f, _ := got.Float()
			require.InDelta(t, nearest, f, 0)
		}
	}
}

func BenchmarkReportDecoder(b *testing.B) {
	var d ReportDecoder
	payload := []byte(usualReport)
	for b.Loop() {
		d.Decode(payload, arrivalMs)
	}
}
