package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"odograph/service/admin/auth"
	"odograph/service/fleet/sim"
)

// demoPrefix ends in a zero because a VIN has no letter O.
const demoPrefix = "DEM0"

// stage sets the demo up through the public REST API, as an administrator's script would.
// After the first failure its calls do nothing, and err has the cause.
type stage struct {
	api      *remote
	password string
	vehicles []sim.Vehicle
	depts    map[string]int64 // by name; each city and each region is one
	users    []string         // a line about each
	err      error
}

func (s *stage) create(ctx context.Context, path string, fields object) (id int64) {
	if s.err == nil {
		id, s.err = s.api.create(ctx, path, fields)
	}
	return id
}

func (s *stage) build(ctx context.Context) error {
	var login struct{ Token string }
	s.err = s.api.post(ctx, "/auth/login", object{"username": auth.FirstUser, "password": s.password}, &login)
	s.api.token = login.Token
	s.addDepts(ctx)
	s.addUsers(ctx)
	s.addVehicles(ctx)
	s.addRules(ctx)
	s.addBadReports(ctx)
	return s.err
}

func (s *stage) addVehicles(ctx context.Context) {
	inDays := func(days int) string { return time.Now().AddDate(0, 0, days).Format(time.DateOnly) }
	for i := range s.vehicles {
		v := &s.vehicles[i]
		v.Fleet, v.DeptID = v.City.Name+" "+trade(v), s.depts[v.City.Name]
		v.Profile = map[string]string{
			"ownerName":  v.Fleet + " Ltd",
			"ownerPhone": fmt.Sprintf("+120255501%02d", i%100), // numbers that are kept for fiction
			"deviceSn":   fmt.Sprintf("TBOX-%06d", i+1), "iccid": fmt.Sprintf("89000000000000%06d", i+1),
			"plan":          []string{"basic", "standard", "premium"}[i%3],
			"planExpiresAt": inDays(3 + (i+1)*37%1100), "insuranceExpiresAt": inDays(3 + (i+1)*53%730),
		}
	}
	if s.err == nil {
		_, s.err = s.api.register(ctx, sim.ImportFile(s.vehicles))
	}
}

func trade(v *sim.Vehicle) string {
	if v.Model == "Van V2" || v.Model == "Light truck T1" {
		return "Delivery"
	}
	return "Taxi"
}

// addBadReports gives the pages about set-aside reports something to show.
func (s *stage) addBadReports(ctx context.Context) {
	past := time.Now().Add(-sim.MaxHistory).Unix() // so that what is kept of them is not the vehicle's latest
	for i, payload := range []string{
		`{"ts":0,"speed":12}`,
		fmt.Sprintf(`{"ts":%d,"speed":40}`, time.Now().Add(8*time.Hour).Unix()),
		fmt.Sprintf(`{"ts":%d,"lat":0,"lon":0}`, past),
		fmt.Sprintf(`{"ts":%d,"soc":255}`, past),
		`{"lat":31.2,"lon":121.4,"spe`,
	} {
		if s.err != nil {
			return
		}
		s.err = s.api.call(ctx, http.MethodPost, "/vehicles/"+s.vehicles[i%len(s.vehicles)].VIN+"/telemetry", []byte(payload), nil)
		if refused, ok := errors.AsType[*refusal](s.err); ok && refused.Code == "no_usable_report" {
			s.err = nil // as it should be
		}
	}
}
