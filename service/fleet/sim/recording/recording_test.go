package recording_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/service/fleet/sim/recording"
	"odograph/service/sheet"
)

func open(file string, opts recording.Options) (*recording.Recording, error) {
	return recording.Open(strings.NewReader(file), opts, time.Date(2027, 1, 20, 0, 0, 0, 0, time.UTC))
}

func outcomes(t *testing.T, file string, opts recording.Options) (lines []string) {
	r, err := open(file, opts)
	require.NoError(t, err)
	for entry, err := range r.Entries() {
		require.NoError(t, err)
		if entry.Refusal != "" {
			lines = append(lines, fmt.Sprintf("line %d: %s", entry.Line, entry.Refusal))
		} else {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", entry.VIN, entry.Payload, entry.LeftOut)))
		}
	}
	assert.Len(t, lines, r.Rows)
	return lines
}

func TestUsualFormsOfAFileGiveOneReport(t *testing.T) {
	const want = `BUS-1 {"ts":"2027-01-02T03:04:05Z","lat":31.215,"lon":121.5,"speed":36,"load":1.5}`
	shanghai := time.FixedZone("", 8*3600)
	for file, opts := range map[string]recording.Options{
		"vin,ts,lat,lon,speed,load\nBUS-1,1798859045,31.215,121.5,36,1.5":                                                    {},
		"vehicle_id,timestamp,latitude,longitude,speed,load\nbus-1,2027-01-01T22:04:05-05:00,31.215,121.5,10,1.5":            {SpeedUnit: "m/s"},
		"\ufeffPositions\r\n\r\nDevice ID;Fix Time;Lat;Lng;Speed (m/s);load\r\n BUS-1 ;2027/1/2 3:04:05;31,215;121,5;10;1,5": {},
		"车架号,定位时间,纬度,经度,车速,load\nBUS-1,2027-01-02 11:04:05,31.215,121.5,36,1.5":                                              {Location: shanghai},
		",date,time,lat,long,speed_mps,load,receivedAt\n0,2027-01-02,03:04:05,31.215,121.5,10,1.5,now":                       {VIN: "bus-1"},
	} {
		assert.Equal(t, []string{want}, outcomes(t, file, opts), file)
	}
}

func TestAWorkbooksDateAndTimeOfDayMakeOneTime(t *testing.T) {
	var file strings.Builder
	book, err := sheet.NewWriter(&file, sheet.XLSX, []string{"vin", "date", "time"})
	require.NoError(t, err)
	for _, row := range [][]any{{"V-1", 46389, 11045.0 / 86400}, {"V-1", 46389, 0}, {"V-1", 46389, "03:04:05"}, {"V-1", "2027-01-02", 0.5}} {
		require.NoError(t, book.Write(row))
	}
	require.NoError(t, book.Close())
	assert.Equal(t, []string{
		`V-1 {"ts":"2027-01-02T03:04:05Z"}`, `V-1 {"ts":"2027-01-02T00:00:00Z"}`, `V-1 {"ts":"2027-01-02T03:04:05Z"}`, `V-1 {"ts":"2027-01-02T12:00:00Z"}`,
	}, outcomes(t, file.String(), recording.Options{}))
}

func TestOtherColumnsKeepTheirKind(t *testing.T) {
	assert.Equal(t, []string{
		`V-1 {"ts":"2027-01-02T00:00:00Z","vehicle_id":7,"trip":"000123","iccid":"89860000000000000001","note":"12E34","open":true,"ignition":true}`,
		`V-1 {"ts":"2027-01-03T00:00:00Z","trip":"456","note":"say \"hi\"","open":-0.5,"ignition":false}`,
	}, outcomes(t, `vin,ts,vehicle_id,trip,iccid,note,open,ignition
V-1,2027-01-02,7,000123,89860000000000000001,12E34,TRUE,on
V-1,2027-01-03,,456,,"say ""hi""",-0.5,0`, recording.Options{}))
}

func TestAVehicleNumberSavedAsAFractionIsThatVehicle(t *testing.T) {
	got := outcomes(t, "vehicle_id;ts\n2619.0;2027-01-02\n2619,00;2027-01-02\n2619.5;2027-01-02\n123.000;2027-01-02", recording.Options{})
	for i, want := range []string{`2619 {"ts"`, `2619 {"ts"`, `line 4: vehicle_id: "2619.5" is not`, `line 5: vehicle_id: "123.000" is not`} {
		assert.True(t, strings.HasPrefix(got[i], want), got[i])
	}
}

func TestThePositionsTellHowNumbersAreWritten(t *testing.T) {
	const header = "vin;ts;lat;lon;odometer;range\n"
	assert.Contains(t, outcomes(t, header+"V-1;2027-01-02;1,5;2,5;12.345;1\u00a0000,5", recording.Options{})[0], `"odometer":12345,"range":1000.5}`)
	got := outcomes(t, header+"V-1;2027-01-02;1.5;2.5;12.345;1,000", recording.Options{})[0]
	assert.Contains(t, got, `"odometer":12.345,`)
	assert.Contains(t, got, `range: in "1,000" the comma may separate thousands or decimals`)
}

func TestEachRefusedRowIsNamedAndItsVehicleIsNotListed(t *testing.T) {
	const file = `vin,ts,lat,lon,speed
V-1,2032-90-02T10:00:00Z,1,1,1
V-2,2032-01-01T00:00:00Z,1,1,1

V-3,1970-01-15T00:00:00Z,1,1,1
V-4,,1,1,1
7,2027-01-02,1,1,1
8.96529E+14,2027-01-02,1,1,1
V-5,2027-01-02,1,1,1,1
V-6,2027-01-02,0,0,410`
	got := outcomes(t, file, recording.Options{})
	for i, want := range []string{
		`line 2: ts: "2032-90-02T10:00:00Z" is not a date`,
		`line 3: ts: "2032-01-01T00:00:00Z" is in the future`,
		`line 5: ts: "1970-01-15T00:00:00Z" is more than 15 years ago`,
		`line 6: ts: the time is blank`,
		`line 7: vin: "7" is not 3 to 32 letters`,
		`line 8: vin: "8.96529E+14" was saved as a number, in scientific notation`,
		`line 9: the row has more cells than the header`,
		`lat: 0 is not part of a valid position; lon: 0 is not part of a valid position; speed: 410 is out of range`,
	} {
		assert.Contains(t, got[i], want)
	}
	r, err := open(file, recording.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"V-6"}, r.VINs)
}

func TestALaterDateTellsDayFromMonth(t *testing.T) {
	const file = "vin,ts\nV-1,01/02/2026 10:00\n"
	assert.Contains(t, outcomes(t, file, recording.Options{})[0], "--date-order")
	assert.Contains(t, outcomes(t, file+"V-1,13/02/2026 10:00", recording.Options{})[0], "2026-02-01T10:00:00Z")
}

func TestAFileThatCannotBeUnderstoodIsRefusedWhole(t *testing.T) {
	for file, want := range map[string]string{
		"vin,lat,lon\nV-1,1,1":                  "no column of times",
		"ts,lat,lon\n2027-01-02,1,1":            "no column that names the vehicle",
		"vin,ts,a,a\nV-1,2027-01-02,1,2":        `two columns are called "a"`,
		"vin,ts,speed (mph)\nV-1,2027-01-02,1":  "--speed-unit is m/s, but",
		"vin,ts\nV-1,2027-01-02\n\"V-2,2027-01": "row 3 has a quotation mark",
	} {
		_, err := open(file, recording.Options{SpeedUnit: "m/s"})
		assert.ErrorContains(t, err, want)
	}
}
