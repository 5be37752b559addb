package model

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"strconv"
	"unicode/utf8"
)

// scanner reads flat JSON objects straight into Values. A general decoder would cost more than all
// the rest of a report's way to the journal; the fuzz test holds this one to encoding/json's results.
type scanner struct {
	in []byte
	at int
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.in); s.at++ {
		if c := s.in[s.at]; c > ' ' || (c != ' ' && c != '\n' && c != '\r' && c != '\t') {
			return c
		}
	}
	return 0
}

func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) done() bool { return s.peek() == 0 && s.at == len(s.in) }

func (s *scanner) word(w string) bool {
	if len(s.in)-s.at < len(w) || string(s.in[s.at:s.at+len(w)]) != w {
		return false
	}
	s.at += len(w)
	return true
}

// text reads a string. Bytes that are not UTF-8 come back as they are, for the caller to refuse.
func (s *scanner) text() (text []byte, ok bool) {
	if !s.take('"') {
		return nil, false
	}
	in, start, escaped := s.in, s.at, false
	for i := start; i < len(in) && in[i] >= ' '; i++ {
		switch in[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			s.at = i + 1
			if !escaped || !utf8.Valid(in[start:i]) {
				return in[start:i], true
			}
			var plain string
			err := json.Unmarshal(in[start-1:s.at], &plain)
			return []byte(plain), err == nil
		}
	}
	return nil, false
}

// skip moves to the comma or bracket that ends the present value, however broken its inside is.
func (s *scanner) skip() {
	for depth, quoted := 0, false; s.at < len(s.in); s.at++ {
		switch c := s.in[s.at]; {
		case quoted && c == '\\' && s.at+1 < len(s.in):
			s.at++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == '}' || c == ']'):
			return
		case c == '}' || c == ']':
			depth--
		}
	}
}

// number reads a number and appends it as a Value.
func (s *scanner) number(dst []byte) (_ []byte, ok bool) {
	start := s.at
	negative := s.word("-")
	first := s.at
	digits, whole := s.digits(0)
	if whole == 0 || (whole > 1 && s.in[first] == '0') {
		return dst, false
	}
	decimals := 0
	if s.word(".") {
		if digits, decimals = s.digits(digits); decimals == 0 {
			return dst, false
		}
	}
	if s.word("e") || s.word("E") {
		_ = s.word("+") || s.word("-")
		_, n := s.digits(0)
		return appendLongNumber(dst, s.in[start:s.at]), n > 0
	}
	if whole+decimals > maxDigits {
		return appendLongNumber(dst, s.in[start:s.at]), true
	}
	for decimals > 0 && digits%10 == 0 {
		digits, decimals = digits/10, decimals-1
	}
	if negative {
		digits = -digits
	}
	return binary.AppendVarint(append(dst, byte(formDecimal+decimals)), digits), true
}

func (s *scanner) digits(value int64) (_ int64, count int) {
	for _, c := range s.in[s.at:] {
		if c < '0' || c > '9' {
			break
		}
		value = value*10 + int64(c-'0')
		count++
	}
	s.at += count
	return value, count
}

// appendLongNumber takes a number with an exponent or many digits. If it can be written out in
// maxDigits digits, as 1.5e3 can, it gets the same bytes as that spelling; else it is kept as sent.
func appendLongNumber(dst, literal []byte) []byte {
	mantissa, shift := literal, 0
	if e := bytes.IndexAny(literal, "eE"); e >= 0 {
		n, err := strconv.ParseInt(string(literal[e+1:]), 10, 16)
		if err != nil {
			return appendSized(dst, formLiteral, literal)
		}
		mantissa, shift = literal[:e], int(n)
	}
	unsigned, negative := bytes.CutPrefix(mantissa, []byte("-"))
	whole, fraction, _ := bytes.Cut(unsigned, []byte("."))
	all := bytes.TrimLeft(append(bytes.Clone(whole), fraction...), "0")
	significant := bytes.TrimRight(all, "0")
	if len(significant) == 0 {
		return append(dst, formDecimal, 0)
	}
	shift += len(all) - len(significant) - len(fraction)
	if len(significant)+max(shift, 0) > maxDigits || -shift > maxDigits {
		return appendSized(dst, formLiteral, literal)
	}
	digits, _ := (&scanner{in: significant}).digits(0)
	for ; shift > 0; shift-- {
		digits *= 10
	}
	if negative {
		digits = -digits
	}
	return binary.AppendVarint(append(dst, byte(formDecimal-shift)), digits)
}
