package state

import (
	"bytes"
	"encoding/json"
	"strconv"

	"odograph/service/fleet/lastknown"
)

// A snapshot is a state as JSON, laid out so that a read can pass most of it on without decoding:
//
//	{"id":7,"seq":42,"ts":2,"positionTs":null,"telemetry":{"speed":9,"soc":50},"older":{"soc":1}}
//
// older has the times of the fields that are not as new as ts, and is left out if there are none.
// Its mark cannot occur earlier, since telemetry is flat and a text's quotes are escaped.
const (
	idMark    = `{"id":`
	seqMark   = `,"seq":`
	olderMark = `,"older":{`
)

func appendSnapshot(dst []byte, id int64, seq uint64, s lastknown.State) []byte {
	dst = strconv.AppendInt(append(dst, idMark...), id, 10)
	dst = strconv.AppendUint(append(dst, seqMark...), seq, 10)
	dst = appendMilliseconds(append(dst, `,"ts":`...), s.TS())
	dst = appendMilliseconds(append(dst, `,"positionTs":`...), s.PositionTS())
	dst = append(s.Fields().AppendJSON(append(dst, `,"telemetry":{`...)), '}')
	if !s.Uniform() {
		dst = append(dst, olderMark...)
		for field, ts := range s.Timed() {
			if ts != s.TS() {
				dst = append(strconv.AppendInt(field.AppendKey(dst), ts, 10), ',')
			}
		}
		dst[len(dst)-1] = '}'
	}
	return append(dst, '}')
}

func appendMilliseconds(dst []byte, ts int64) []byte {
	if ts == 0 {
		return append(dst, "null"...)
	}
	return strconv.AppendInt(dst, ts, 10)
}

// snapshot is a snapshot's text, and what a read needs to know of it.
type snapshot struct {
	id     int64
	seq    uint64
	text   []byte
	public []byte // the members ts, positionTs and telemetry
}

func snapshotOf(id int64, seq uint64, s lastknown.State) snapshot {
	return parseSnapshot(appendSnapshot(nil, id, seq, s))
}

// parseSnapshot returns the zero snapshot for a text that is not one.
func parseSnapshot(text []byte) snapshot {
	id, rest, _ := bytes.Cut(bytes.TrimPrefix(text, []byte(idMark)), []byte(seqMark))
	seq, rest, _ := bytes.Cut(rest, []byte(","))
	s := snapshot{text: text}
	var idErr, seqErr error
	s.id, idErr = strconv.ParseInt(string(id), 10, 64)
	s.seq, seqErr = strconv.ParseUint(string(seq), 10, 64)
	if idErr != nil || seqErr != nil || len(rest) == 0 {
		return snapshot{}
	}
	s.public, _, _ = bytes.Cut(rest[:len(rest)-1], []byte(olderMark))
	return s
}

// fieldTimes returns every field's own time, as a JSON object.
func (s snapshot) fieldTimes() ([]byte, error) {
	var decoded struct {
		TS        int64
		Telemetry map[string]json.RawMessage
		Older     map[string]int64
	}
	if err := json.Unmarshal(s.text, &decoded); err != nil {
		return nil, err
	}
	times := make(map[string]int64, len(decoded.Telemetry))
	for name := range decoded.Telemetry {
		times[name] = decoded.TS
	}
	for name, ts := range decoded.Older {
		times[name] = ts
	}
	return json.Marshal(times)
}
