// Package ingest is the one way from a device into the journal, whatever protocol it speaks.
// It decides who may report, decodes each payload once, and records connections and refusals.
// It promises that whatever a device sends is stored or set aside, and is confirmed only from disk.
package ingest

import (
	"sync"

	"golang.org/x/time/rate"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/vehicle"
)

// Permission lets an API token report for the vehicles in its scope.
const Permission = "telemetry:publish"

// maxStampLead is how many milliseconds a time given to a report may lie after its arrival.
const maxStampLead = model.MaxReportsInArray

// Service takes in what devices send.
type Service struct {
	KeepPayloads bool // for the raw archive; set before the first report

	journal  *journal.Journal
	vehicles *vehicle.Service
	clock    model.Clock
	// Anyone can cause a refusal, so only so many are recorded. Strangers cannot use up the share of known vehicles.
	knownRefusals, otherRefusals *rate.Limiter
	scratch                      sync.Pool
	counts                       counters
}

type scratch struct {
	decoder model.ReportDecoder
	entries journal.Entries
}

// New returns the service.
func New(j *journal.Journal, vehicles *vehicle.Service, clock model.Clock) *Service {
	return &Service{
		journal: j, vehicles: vehicles, clock: clock,
		knownRefusals: rate.NewLimiter(500, 5000), otherRefusals: rate.NewLimiter(20, 200),
		scratch: sync.Pool{New: func() any { return new(scratch) }},
	}
}

// Sender is a vehicle that was allowed to report. One goroutine at a time may report for it.
type Sender struct {
	ID       int64
	VIN      string
	Revision int64 // of the profile that allowed it
	DeptID   int64

	stamped int64 // the time given to its last report that had none
}

// Report queues a payload for the journal without blocking. Unless it fails, the waiter hears when it is on disk.
func (s *Service) Report(from *Sender, payload []byte, waiter journal.Waiter, token uint32) error {
	sc := s.scratch.Get().(*scratch)
	s.encode(sc, from, payload)
	err := s.journal.Append(sc.entries, waiter, token)
	s.scratch.Put(sc)
	return err
}

// encode fills sc.entries.
func (s *Service) encode(sc *scratch, from *Sender, payload []byte) []model.Decoded {
	at := s.clock().UnixMilli()
	decoded := sc.decoder.Decode(payload, at)
	sc.entries = sc.entries[:0]
	evidence := model.MaxPacketBytes / 4 // JSON may spell a byte in six, and the entries must fit a batch
	if s.KeepPayloads {
		sc.entries, evidence = sc.entries.AddPayload(from.ID, from.VIN, at, payload), evidence/2
	}
	for i := range decoded {
		d := &decoded[i]
		if d.Untimed {
			// Reports that arrive within one millisecond keep their order and stay apart.
			from.stamped = min(max(at, from.stamped+1), at+maxStampLead)
			d.Report.TS = from.stamped
		}
		if d.Kept {
			s.counts.reports.Add(1)
			sc.entries = sc.entries.AddReport(from.ID, from.VIN, at, d.Report)
		}
		if d.Aside != "" {
			s.counts.setAside.add(d.Aside)
			aside := setAside(d, evidence)
			evidence -= len(aside.Fields) + len(aside.Payload)
			sc.entries = sc.entries.Add(journal.KindSetAside, from.ID, from.VIN, at, aside)
		}
	}
	return decoded
}

func setAside(d *model.Decoded, room int) journal.SetAside {
	fields := model.Clip(d.LeftOut, min(255, room))
	source := d.Source[:min(len(d.Source), model.MaxSetAsideBytes, room-len(fields))]
	return journal.SetAside{Reason: d.Aside, Fields: fields, Payload: string(source)}
}
