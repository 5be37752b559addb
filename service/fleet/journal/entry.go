package journal

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"odograph/model"
)

// formatVersion is the first byte of every journal message.
const formatVersion = 1

// Kind says what an entry's Data holds. Kinds are stored: never renumber them.
// A reader skips the kinds that it does not know.
type Kind byte

// The kinds of entry. Data holds the type named: a report or a Connection in binary, the others as JSON.
const (
	KindReport        Kind = iota + 1 // see Entry.Report
	KindSetAside                      // SetAside
	KindConnected                     // Connection
	KindDisconnected                  // Connection
	KindRefused                       // Connection; Vehicle is 0 if the user name is no known VIN
	KindVehicleChange                 // model.RegistryChanges, at least once; Vehicle and VIN are not set
	KindCommand                       // command.Call, at least once; Vehicle and VIN are not set
	KindCommandResult                 // what became of a command
	KindNodeGone                      // NodeGone
	KindPayload                       // not JSON: the bytes that the entries after it were decoded from, while the archive is on
)

// Entry is one thing that happened. VIN and Data point into a batch that other readers share:
// never change them, and copy what you keep.
type Entry struct {
	Kind    Kind
	Vehicle int64 // the internal id
	At      int64 // the time of arrival, in epoch milliseconds
	VIN     []byte
	Data    []byte
}

// Report returns the content of a KindReport entry.
func (e *Entry) Report() model.Report {
	return model.Report{TS: int64(binary.BigEndian.Uint64(e.Data)), Fields: e.Data[8:]}
}

// Decode reads the Data of any other kind.
func (e *Entry) Decode(into any) error {
	if c, ok := into.(*Connection); ok {
		return c.decode(e.Data)
	}
	return json.Unmarshal(e.Data, into)
}

// SetAside is a payload, a report or some fields that could not be stored.
// Like a report, it shows that its vehicle is online.
type SetAside struct {
	Reason  string `json:"reason"`           // one of model.Aside...
	Fields  string `json:"fields,omitempty"` // the fields left out of a report that was otherwise kept
	Payload string `json:"payload"`          // the first model.MaxSetAsideBytes
}

// NodeGone says that a process has ended, perhaps without saying so for each of its connections.
// Every connection whose ConnectionID.Run is Run, and that opened before this entry, is over.
type NodeGone struct {
	Run  int32  `json:"run"`
	Node string `json:"node"`
	Left bool   `json:"left,omitempty"` // it stopped in good order
}

// Entries is a run of encoded entries, to be written together. Times are epoch milliseconds.
type Entries []byte

// AddReport appends a KindReport entry.
func (es Entries) AddReport(vehicle int64, vin string, at int64, r model.Report) Entries {
	es = es.head(KindReport, vehicle, vin, at, 8+len(r.Fields))
	return append(binary.BigEndian.AppendUint64(es, uint64(r.TS)), r.Fields...)
}

// AddPayload appends a KindPayload entry.
func (es Entries) AddPayload(vehicle int64, vin string, at int64, payload []byte) Entries {
	return append(es.head(KindPayload, vehicle, vin, at, len(payload)), payload...)
}

// Add appends an entry of any other kind, with data as its JSON.
func (es Entries) Add(kind Kind, vehicle int64, vin string, at int64, data any) Entries {
	text, err := json.Marshal(data)
	if err != nil {
		panic(fmt.Sprintf("journal: %T is not JSON: %v", data, err))
	}
	return append(es.head(kind, vehicle, vin, at, len(text)), text...)
}

func (es Entries) head(kind Kind, vehicle int64, vin string, at int64, size int) Entries {
	es = binary.AppendUvarint(append(es, byte(kind)), uint64(vehicle))
	es = binary.AppendUvarint(es, uint64(at))
	es = append(binary.AppendUvarint(es, uint64(len(vin))), vin...)
	return binary.AppendUvarint(es, uint64(size))
}

// Batch is one journal message. Readers share it, so it must not be changed.
type Batch struct {
	// Seq rises from batch to batch, even when the journal is lost and replaced. It is below 2^53.
	Seq     uint64
	Entries []Entry
	size    int // bytes of memory
}

var (
	errDamaged     = errors.New("the batch is damaged")
	errNewerFormat = errors.New("a newer version of odograph wrote it: upgrade this node")
)

func decodeBatch(seq uint64, message []byte, entriesHint int) (*Batch, error) {
	if len(message) == 0 || message[0] < formatVersion {
		return nil, errDamaged
	}
	if message[0] > formatVersion {
		return nil, errNewerFormat
	}
	entries := make([]Entry, 0, entriesHint)
	for in := (decoder{rest: message[1:]}); len(in.rest) > 0; {
		e := Entry{Kind: Kind(in.take(1)[0]), Vehicle: int64(in.number()), At: int64(in.number())}
		e.VIN = in.take(in.number())
		e.Data = in.take(in.number())
		if in.damaged || (e.Kind == KindReport && len(e.Data) < 8) {
			return nil, errDamaged
		}
		entries = append(entries, e)
	}
	const entryBytes = 72
	return &Batch{Seq: seq, Entries: entries, size: cap(message) + entryBytes*cap(entries)}, nil
}

type decoder struct {
	rest    []byte
	damaged bool
}

func (d *decoder) number() uint64 {
	v, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.damaged = true
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

func (d *decoder) take(n uint64) (b []byte) {
	if n > uint64(len(d.rest)) {
		d.damaged = true
		return nil
	}
	b, d.rest = d.rest[:n:n], d.rest[n:]
	return b
}
