package ingest

import (
	"context"

	"odograph/model"
)

var (
	errDisabled = model.Conflict("vehicle_disabled", "the vehicle %s is disabled", "车辆 %s 已停用")
	errNoReport = model.Invalid("no_usable_report",
		"the body holds no report that can be stored (%s), and was set aside; send a JSON object of up to 100 fields and 32 KiB, or an array of up to 1,000, with a ts from the last 15 years", "请求中没有可保存的上报数据（%s），已将其搁置；请发送不超过 100 个字段、32 KiB 的 JSON 对象，或不超过 1000 条的数组，且 ts 在最近 15 年内")
	errJournalDown = model.Unavailable("journal_unavailable",
		"reports cannot be stored at present; send them again shortly", "暂时无法保存上报数据，请稍后重发")
)

// Receipt says what became of the reports in a payload.
type Receipt struct {
	Stored   int        `json:"stored" doc:"Reports that are now on disk."`
	SetAside []Rejected `json:"setAside"`
}

// Rejected is a report, or some of its fields, that was set aside.
type Rejected struct {
	Index  int    `json:"index" doc:"Its place in the array, from 0."`
	Reason string `json:"reason"`
	Fields string `json:"fields,omitempty" doc:"The fields left out of a report that was otherwise stored."`
}

// Post stores a payload for a vehicle in the caller's scope, and returns once it is on disk.
func (s *Service) Post(ctx context.Context, vin string, payload []byte) (Receipt, error) {
	profile, err := s.vehicles.Lookup(ctx, Permission, vin)
	if err != nil {
		return Receipt{}, err
	}
	if !profile.Enabled {
		return Receipt{}, errDisabled.With(profile.VIN)
	}
	sc := s.scratch.Get().(*scratch)
	defer s.scratch.Put(sc)
	receipt := Receipt{SetAside: []Rejected{}}
	for i, d := range s.encode(sc, new(senderOf(profile)), payload) {
		if d.Kept {
			receipt.Stored++
		}
		if d.Aside != "" {
			receipt.SetAside = append(receipt.SetAside, Rejected{Index: i, Reason: d.Aside, Fields: d.LeftOut})
		}
	}
	if err := s.journal.Write(ctx, sc.entries); err != nil {
		return Receipt{}, errJournalDown.Because(err)
	}
	if receipt.Stored == 0 && len(receipt.SetAside) > 0 {
		return Receipt{}, errNoReport.With(receipt.SetAside[0].Reason)
	}
	return receipt, nil
}
