package lastknown

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"odograph/model"
)

const start = int64(1767225600000)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func report(t require.TestingT, ts int64, members string) model.Report {
	decoded := new(model.ReportDecoder).Decode([]byte("{"+members+"}"), ts)
	require.True(t, decoded[0].Kept, members)
	return decoded[0].Report
}

func fold(reports ...model.Report) (s State) {
	var folder Folder
	for _, r := range reports {
		s = folder.Fold(s, r)
	}
	return s
}

func times(s State) map[string]int64 {
	all := map[string]int64{}
	for field, ts := range s.Timed() {
		all[field.Name()] = ts
	}
	return all
}

func TestEachFieldKeepsItsNewestValueAndItsOwnTime(t *testing.T) {
	s := fold(
		report(t, start+3, `"speed":9`),
		report(t, start+1, `"speed":1,"soc":50,"lat":30,"lon":120,"zone":"a"`),
		report(t, start+2, `"soc":49`),
	)
	assert.JSONEq(t, `{"lat":30,"lon":120,"speed":9,"soc":49,"zone":"a"}`, "{"+string(s.Fields().AppendJSON(nil))+"}")
	assert.Equal(t, map[string]int64{"lat": start + 1, "lon": start + 1, "speed": start + 3, "soc": start + 2, "zone": start + 1}, times(s))
	assert.Equal(t, start+3, s.TS())
	assert.Equal(t, start+1, s.PositionTS())
}

func TestTwoPositionsOfOneInstantAreNotMixed(t *testing.T) {
	lat, lon, _ := fold(report(t, start, `"lat":31,"lon":100`), report(t, start, `"lat":30,"lon":120`)).Fields().Position()
	assert.Equal(t, [2]float64{31, 100}, [2]float64{lat, lon})
}

func TestAVehicleKeepsItsKnownFieldsAndItsNewestExtraOnes(t *testing.T) {
	reports := []model.Report{report(t, start, `"lat":30,"lon":120,"soc":50`)}
	for i := range int64(600) {
		reports = append(reports, report(t, start+1+i, fmt.Sprintf(`"f%d":1`, i)))
	}
	kept := times(fold(reports...))
	assert.Len(t, kept, model.MaxVehicleFields)
	for name, want := range map[string]bool{"lon": true, "soc": true, "f599": true, "f103": true, "f102": false} {
		assert.Equal(t, want, kept[name] != 0, name)
	}
}

// drawReport uses few times and values, so that ties are common, and sometimes enough names to pass the limit.
func drawReport(t *rapid.T) model.Report {
	var members []string
	for _, choices := range [][]string{
		{`"lat":1,"lon":2`, `"lat":1,"lon":-3`, `"lat":2.5,"lon":1`},
		{`"speed":0`, `"speed":9`, `"speed":40.5`},
		{`"gear":"D"`, `"gear":"P"`},
		{`"x":0`, `"x":false`, `"x":"0"`, `"x":-1`, `"x":1e999`},
	} {
		if rapid.Bool().Draw(t, "has") {
			members = append(members, rapid.SampledFrom(choices).Draw(t, "member"))
		}
	}
	if rapid.Bool().Draw(t, "wide") {
		first, value := 45*rapid.IntRange(0, 30).Draw(t, "first"), rapid.IntRange(0, 2).Draw(t, "value")
		for i := range 90 {
			members = append(members, fmt.Sprintf(`"f%d":%d`, first+i, value))
		}
	}
	return report(t, start+rapid.Int64Range(0, 4).Draw(t, "ts"), strings.Join(members, ","))
}

func TestAnyOrderAndAnyRepeatsGiveTheSameState(t *testing.T) {
	atTheLimit := 0
	rapid.Check(t, func(t *rapid.T) {
		reports := rapid.SliceOfN(rapid.Custom(drawReport), 1, 60).Draw(t, "reports")
		repeated := slices.Concat(reports, reports[:rapid.IntRange(0, len(reports)).Draw(t, "repeats")])
		s := fold(reports...)
		require.Equal(t, s, fold(rapid.Permutation(repeated).Draw(t, "order")...))
		require.True(t, json.Valid([]byte("{"+string(s.Fields().AppendJSON(nil))+"}")))

		newest := map[string]int64{}
		for _, r := range reports {
			for field := range r.Fields.All() {
				newest[field.Name()] = max(newest[field.Name()], r.TS)
			}
		}
		kept := times(s)
		require.Len(t, kept, min(len(newest), model.MaxVehicleFields))
		for name, ts := range kept {
			require.Equal(t, newest[name], ts, name)
		}
		if len(newest) > model.MaxVehicleFields {
			atTheLimit++
		}
	})
	assert.Positive(t, atTheLimit, "no case reached the limit of fields")
}

func BenchmarkFold(b *testing.B) {
	r := report(b, start, `"lat":31.230416,"lon":121.473701,"speed":54.2,"heading":270,"odometer":48211.3,"soc":71,"voltage":371.2,"current":-54.1,`+
		`"motorRpm":4100,"motorTorque":88.4,"altitude":12,"range":312,"motorTemp":61,"batteryTemp":29,"gear":"D","ignition":true,"charging":false,"locked":true,"doors":0`)
	var folder Folder
	var s State
	b.ReportAllocs()
	for b.Loop() {
		r.TS++
		s = folder.Fold(s, r)
	}
}
