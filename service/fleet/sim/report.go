package sim

import (
	"math"
	"strconv"
	"time"
)

// appendReport writes the car's present state as a report of 20 fields. seq counts the vehicle's reports, so that a
// gap in history shows. It is written by hand because bench calls it for every message.
func (c *car) appendReport(out []byte, at time.Time, seq int) []byte {
	lat, lon := c.position()
	kmh := c.kmh()
	current, gear := 0.4+kmh*0.55, "D"
	if c.activity != driving {
		gear = "P"
	}
	if c.activity == charging {
		current = -110
	}
	out = strconv.AppendInt(append(out, `{"ts":`...), at.UnixMilli(), 10)
	out = appendNumber(out, `,"lat":`, lat, 6)
	out = appendNumber(out, `,"lon":`, lon, 6)
	out = appendNumber(out, `,"heading":`, math.Floor(c.heading()), 0)
	out = appendNumber(out, `,"speed":`, kmh, 1)
	out = appendNumber(out, `,"odometer":`, c.odometer, 2)
	out = appendNumber(out, `,"range":`, c.soc/100*rangeKm, 0)
	out = appendNumber(out, `,"soc":`, c.soc, 1)
	out = appendNumber(out, `,"voltage":`, 330+c.soc*0.7-current*0.08, 1)
	out = appendNumber(out, `,"current":`, current, 1)
	out = appendNumber(out, `,"batteryTemp":`, 24+math.Abs(current)*0.11, 1)
	out = appendNumber(out, `,"motorRpm":`, kmh*78, 0)
	out = appendNumber(out, `,"motorTorque":`, kmh*0.9, 0)
	out = appendNumber(out, `,"motorTemp":`, 32+kmh*0.45, 1)
	out = append(append(append(out, `,"gear":"`...), gear...), '"')
	out = strconv.AppendBool(append(out, `,"ignition":`...), c.activity == driving)
	out = strconv.AppendBool(append(out, `,"charging":`...), c.activity == charging)
	out = strconv.AppendBool(append(out, `,"locked":`...), c.locked)
	out = strconv.AppendBool(append(out, `,"climate":`...), c.climate)
	out = strconv.AppendInt(append(out, `,"seq":`...), int64(seq), 10)
	return append(out, '}')
}

// appendNumber rounds first, so that strconv takes its fast path for the shortest form.
func appendNumber(out []byte, key string, value float64, decimals int) []byte {
	scale := math.Pow10(decimals)
	return strconv.AppendFloat(append(out, key...), math.Round(value*scale)/scale, 'f', -1, 64)
}
