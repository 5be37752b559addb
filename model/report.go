package model

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// Report is what a vehicle said at one instant.
type Report struct {
	TS     int64 // epoch milliseconds
	Fields Fields
}

// AppendJSON appends the report as one flat object, as a device would send it.
func (r Report) AppendJSON(dst []byte) []byte {
	dst = strconv.AppendInt(append(dst, `{"ts":`...), r.TS, 10)
	if len(r.Fields) > 0 {
		dst = r.Fields.AppendJSON(append(dst, ','))
	}
	return append(dst, '}')
}

// Tag stands for one of the fields whose unit and range are known. Tags are stored: never renumber them.
type Tag byte

// The known fields, in their canonical order.
const (
	TagLat Tag = iota
	TagLon
	TagAltitude
	TagHeading
	TagSpeed
	TagOdometer
	TagRange
	TagSoc
	TagVoltage
	TagCurrent
	TagBatteryTemp
	TagMotorRpm
	TagMotorTorque
	TagMotorTemp
	TagGear
	TagIgnition
	TagCharging
	TagLocked
	TagDoors
	// KnownTags is one more than the highest known tag, for arrays indexed by tag.
	KnownTags
	// TagExtra marks any other field, which carries its name with it.
	TagExtra Tag = 255
)

// TagOf returns the tag of a field's name, or TagExtra.
func TagOf(name string) Tag {
	for tag := range knownFields {
		if knownFields[tag].name == name {
			return Tag(tag)
		}
	}
	return TagExtra
}

// String returns a known field's name, and "" for TagExtra.
func (t Tag) String() string {
	if t >= KnownTags {
		return ""
	}
	return knownFields[t].name
}

// Fields is the canonical form of a report's content: known fields in the order of their tags, then
// extra fields in the order of their names. Equal content gives equal bytes. TagLat and TagLon come
// together or not at all. Appending Field values in the order of Field.Compare builds valid Fields.
type Fields []byte

// Next splits off the first field, and returns nil at the end or where the bytes are damaged.
func (fs Fields) Next() (Field, Fields) {
	if len(fs) < 2 {
		return nil, nil
	}
	at := 1
	if Tag(fs[0]) >= KnownTags {
		at = 2 + int(fs[1])
		if Tag(fs[0]) != TagExtra || at >= len(fs) {
			return nil, nil
		}
	}
	size := valueSize(fs[at:])
	if size == 0 {
		return nil, nil
	}
	at += size
	return Field(fs[:at:at]), fs[at:]
}

// All iterates over the fields in canonical order.
func (fs Fields) All() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for f, rest := fs.Next(); f != nil && yield(f); f, rest = rest.Next() {
		}
	}
}

// Get returns the value of a known field, or nil.
func (fs Fields) Get(tag Tag) Value {
	for f, rest := fs.Next(); f != nil && f.Tag() <= tag; f, rest = rest.Next() {
		if f.Tag() == tag {
			return f.Value()
		}
	}
	return nil
}

// Find returns the value of a known or extra field, or nil. In a loop, prefer TagOf once and Get.
func (fs Fields) Find(name string) Value {
	if tag := TagOf(name); tag != TagExtra {
		return fs.Get(tag)
	}
	for f, rest := fs.Next(); f != nil; f, rest = rest.Next() {
		if f.Tag() == TagExtra && string(f.ExtraName()) == name {
			return f.Value()
		}
	}
	return nil
}

// Covers tells whether there is a value here for every field of other.
func (fs Fields) Covers(other Fields) bool {
	for wanted, rest := other.Next(); wanted != nil; wanted, rest = rest.Next() {
		var f Field
		for f, fs = fs.Next(); f != nil && f.Compare(wanted) < 0; f, fs = fs.Next() {
		}
		if f == nil || f.Compare(wanted) > 0 {
			return false
		}
	}
	return true
}

// Position returns the fix, if there is one.
func (fs Fields) Position() (lat, lon float64, ok bool) {
	first, rest := fs.Next()
	if first == nil || first.Tag() != TagLat {
		return 0, 0, false
	}
	lat, _ = first.Value().Float()
	lon, ok = rest.Get(TagLon).Float()
	return lat, lon, ok
}

// Hash identifies the content. It is stored, so it must never change.
func (fs Fields) Hash() uint64 { return xxhash.Sum64(fs) }

// AppendJSON appends the fields as members of an object, without the braces.
func (fs Fields) AppendJSON(dst []byte) []byte {
	for f, rest := fs.Next(); f != nil; f, rest = rest.Next() {
		dst = f.Value().AppendJSON(f.AppendKey(dst))
		if len(rest) > 0 {
			dst = append(dst, ',')
		}
	}
	return dst
}

// Field is one encoded field: its tag, for TagExtra the length of its name and the name, and its Value.
type Field []byte

// Tag returns the field's tag.
func (f Field) Tag() Tag { return Tag(f[0]) }

// ExtraName returns the name of an extra field without allocating, and nil for a known one.
func (f Field) ExtraName() []byte {
	if f.Tag() != TagExtra {
		return nil
	}
	return f[2 : 2+int(f[1])]
}

// Name returns the field's name. It allocates for an extra field.
func (f Field) Name() string {
	if f.Tag() == TagExtra {
		return string(f.ExtraName())
	}
	return f.Tag().String()
}

// Value returns the field's value.
func (f Field) Value() Value {
	if f.Tag() == TagExtra {
		return Value(f[2+int(f[1]):])
	}
	return Value(f[1:])
}

// Compare orders two fields canonically, by tag and name. It ignores their values.
func (f Field) Compare(other Field) int {
	if f.Tag() != TagExtra || other.Tag() != TagExtra {
		return cmp.Compare(f.Tag(), other.Tag())
	}
	return bytes.Compare(f.ExtraName(), other.ExtraName())
}

// AppendKey appends the field's name as a JSON key, colon included.
func (f Field) AppendKey(dst []byte) []byte {
	if f.Tag() == TagExtra {
		return append(appendJSONText(dst, f.ExtraName()), ':')
	}
	return append(append(append(dst, '"'), knownFields[f.Tag()].name...), '"', ':')
}

// valueSize returns the length of the Value at the start of b, or 0 if it is damaged.
func valueSize(b []byte) int {
	switch form := b[0]; {
	case form <= formTrue:
		return 1
	case form < formDecimal:
		size, n := binary.Uvarint(b[1:])
		if n <= 0 || size > uint64(len(b)-1-n) {
			return 0
		}
		return 1 + n + int(size)
	case form <= formDecimal+maxDigits:
		for i := 1; i < len(b); i++ {
			if b[i] < 0x80 {
				return i + 1
			}
		}
	}
	return 0
}
