package sim

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"odograph/model"
	"odograph/service/fleet/sim/link"
)

// The labels that every simulated vehicle carries.
const (
	LabelFirmware = "firmware"
	LabelCarrier  = "carrier"
)

// RareFirmware is on about one vehicle in seven, in every city, so an outage of it points at nothing else.
const RareFirmware = "2.5.0"

// MaxPrefix leaves room in a VIN for the check digit and the serial number.
const MaxPrefix = 8

// Spec says which vehicles to make up.
type Spec struct {
	Count int
	// Prefix starts each VIN: up to MaxPrefix upper-case letters or digits.
	Prefix string
	// Seed decides models, labels and routes.
	Seed uint64
	// Key derives the secrets, so that a later run with the same key can sign in as the same vehicles.
	Key string
}

// Vehicle is one simulated vehicle. Its fields may be changed before it is registered.
type Vehicle struct {
	VIN, Secret  string
	Plate, Model string
	Firmware     string
	Carrier      string
	Fleet        string // a name; empty: none
	DeptID       int64  // 0: the department of whoever registers it
	// Profile holds further columns of the import, such as plan. All vehicles must have the same ones.
	Profile map[string]string

	City *City
	seed uint64
}

// Plan makes up vehicles. A longer plan starts with the vehicles of a shorter one.
func Plan(spec Spec) []Vehicle {
	cities := Cities()
	var lots []*City
	for i := range cities {
		lots = append(lots, slices.Repeat([]*City{&cities[i]}, cities[i].reach*cities[i].reach)...)
	}
	models := []string{"Sedan E3", "Sedan E3", "Van V2", "Van V2", "SUV X5", "Light truck T1"}
	firmwares := []string{"2.3.8", "2.3.8", "2.4.1", "2.4.1", "2.4.1", "2.4.1", RareFirmware}
	dice, mac := rand.New(rand.NewPCG(spec.Seed, 0)), hmac.New(sha256.New, []byte(spec.Key))

	vehicles := make([]Vehicle, spec.Count)
	for i := range vehicles {
		vin, city := vinOf(spec.Prefix, i+1), lots[dice.IntN(len(lots))]
		mac.Reset()
		mac.Write([]byte(vin))
		vehicles[i] = Vehicle{
			VIN: vin, Secret: fmt.Sprintf("s%x", mac.Sum(nil)[:16]), Plate: fmt.Sprintf("%s%05d", city.plate, i+1),
			Model: models[dice.IntN(len(models))], Firmware: firmwares[dice.IntN(len(firmwares))],
			Carrier: city.carriers[dice.IntN(len(city.carriers))],
			City:    city, seed: dice.Uint64(),
		}
	}
	return vehicles
}

func vinOf(prefix string, serial int) string {
	vin := fmt.Sprintf("%s%09d", prefix+strings.Repeat("0", max(0, MaxPrefix-len(prefix))), serial)
	return vin[:8] + string(model.VINCheckDigit(vin)) + vin[9:]
}

// ImportFile is the CSV that POST /vehicles/import takes to register the vehicles.
func ImportFile(vehicles []Vehicle) []byte {
	var file bytes.Buffer
	w := csv.NewWriter(&file) // cannot fail on a bytes.Buffer
	var profile []string
	for i, v := range vehicles {
		if i == 0 {
			profile = slices.Sorted(maps.Keys(v.Profile))
			_ = w.Write(append([]string{"vin", "secret", "plate", "model", "fleet", "deptId", "label." + LabelFirmware, "label." + LabelCarrier}, profile...))
		}
		dept := ""
		if v.DeptID != 0 {
			dept = strconv.FormatInt(v.DeptID, 10)
		}
		row := []string{v.VIN, v.Secret, v.Plate, v.Model, v.Fleet, dept, v.Firmware, v.Carrier}
		for _, column := range profile {
			row = append(row, v.Profile[column])
		}
		_ = w.Write(row)
	}
	w.Flush()
	return file.Bytes()
}

func (v *Vehicle) has(label, value string) bool {
	return label == LabelFirmware && v.Firmware == value || label == LabelCarrier && v.Carrier == value
}

func (v *Vehicle) login() link.Login {
	return link.Login{ClientID: v.VIN, Username: v.VIN, Password: v.Secret}
}

// Topic names one of a vehicle's topics: telemetry, commands or results.
func Topic(vin, kind string) string { return "vehicles/" + vin + "/" + kind }
