package model

import (
	"encoding/binary"
	"math"
	"strconv"
)

// Value is one encoded number, boolean or text. A nil Value is an absent one, and every method accepts it.
//
// A number is kept as decimal digits, not as a float, so that it comes back as it was sent and is
// cheap to print.
type Value []byte

// A Value starts with its form.
const (
	formFalse = iota
	formTrue
	formText    // a length, and UTF-8
	formLiteral // a length, and a JSON number that has too many digits for formDecimal
	formDecimal // plus the number of decimals; then all digits as one varint, with no zero at the end of the decimals
)

// maxDigits is how many decimal digits always fit an int64.
const maxDigits = 18

// IsNumber tells a number from a boolean, a text or an absent value.
func (v Value) IsNumber() bool { return len(v) > 0 && v[0] >= formLiteral }

// Float returns a number, or a boolean as 0 or 1.
func (v Value) Float() (float64, bool) {
	switch {
	case len(v) == 0 || v[0] == formText:
		return 0, false
	case v[0] <= formTrue:
		return float64(v[0]), true
	case v[0] >= formDecimal:
		// Up to 2^53 both operands are exact, so the quotient is the nearest float.
		if digits, _ := binary.Varint(v[1:]); -1<<53 <= digits && digits <= 1<<53 {
			return float64(digits) / math.Pow10(int(v[0]-formDecimal)), true
		}
	}
	var text [32]byte
	f, err := strconv.ParseFloat(string(v.AppendJSON(text[:0])), 64)
	return f, err == nil
}

// Bool returns a boolean.
func (v Value) Bool() (value, ok bool) {
	ok = len(v) > 0 && v[0] <= formTrue
	return ok && v[0] == formTrue, ok
}

// Text returns a text, without copying it.
func (v Value) Text() ([]byte, bool) {
	if len(v) == 0 || v[0] != formText {
		return nil, false
	}
	return v.body(), true
}

// String returns the value as a person or a CSV cell would show it, and "" when it is absent.
func (v Value) String() string {
	if text, ok := v.Text(); ok || len(v) == 0 {
		return string(text)
	}
	return string(v.AppendJSON(nil))
}

// AppendJSON appends the value, or null.
func (v Value) AppendJSON(dst []byte) []byte {
	switch {
	case len(v) == 0:
		return append(dst, "null"...)
	case v[0] >= formDecimal:
		digits, _ := binary.Varint(v[1:])
		return appendDecimalText(dst, digits, int(v[0]-formDecimal))
	case v[0] == formText:
		return appendJSONText(dst, v.body())
	case v[0] == formLiteral:
		return append(dst, v.body()...)
	}
	return strconv.AppendBool(dst, v[0] == formTrue)
}

func (v Value) body() []byte {
	_, n := binary.Uvarint(v[1:])
	return v[1+n:]
}

func appendSized(dst []byte, form byte, body []byte) []byte {
	return append(binary.AppendUvarint(append(dst, form), uint64(len(body))), body...)
}

func appendDecimalText(dst []byte, digits int64, decimals int) []byte {
	rest := uint64(digits)
	if digits < 0 {
		dst, rest = append(dst, '-'), -rest
	}
	var text [maxDigits + 4]byte
	at := len(text)
	for place := 0; rest > 0 || place <= decimals; place++ {
		if place == decimals && place > 0 {
			at--
			text[at] = '.'
		}
		at--
		text[at] = byte('0' + rest%10)
		rest /= 10
	}
	return append(dst, text[at:]...)
}

// appendJSONText quotes valid UTF-8. Unlike json.Marshal, it does not allocate.
func appendJSONText(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
