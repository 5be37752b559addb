package sheet

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// converted matches text that a spreadsheet turns into a number, a date, a time or a boolean.
var converted = regexp.MustCompile(`(?i)^(` +
	`\(?[$¥€£]?[\d,]*\.?\d+\.?(e[+-]?\d+)?%?\)?` +
	`|\d{1,4}([-/:]\d{1,4}){1,2}( \d{1,2}(:\d\d){1,2})?` +
	`|\d{1,2}[- ]?` + monthName + `([- ]?\d{2,4})?|` + monthName + `[- ]?\d{1,4}` +
	`|true|false)$`)

const monthName = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`

// A spreadsheet saves a whole number of more digits than this in scientific notation.
const maxPlainDigits = 11

// guard puts an apostrophe before CSV text that a spreadsheet would run or
// alter. Reading takes it off again.
func guard(s string) string {
	if atRisk(s) {
		return "'" + s
	}
	return s
}

func unguard(s string) string {
	if strings.HasPrefix(s, "'") && atRisk(s) {
		return s[1:]
	}
	// Other programs protect digits by writing ="0123".
	if inner, ok := strings.CutPrefix(s, `="`); ok && strings.Index(inner, `"`) == len(inner)-1 {
		return strings.TrimSuffix(inner, `"`)
	}
	return s
}

// atRisk looks past apostrophes, so that guard and unguard undo each other for any text.
func atRisk(s string) bool {
	s = strings.TrimLeft(s, "' ")
	switch {
	case s == "":
		return false
	case strings.IndexAny(s, "=+-@\t\r\n＝＋－＠") == 0:
		return true
	case allDigits(s):
		return len(s) > maxPlainDigits || len(s) > 1 && s[0] == '0'
	}
	return mayConvert(s) && converted.MatchString(s)
}

// mayConvert spares most text the pattern, which would be half the cost of an export.
func mayConvert(s string) bool {
	if len(s) > 3 && strings.Contains("jan feb mar apr may jun jul aug sep oct nov dec tru fal", strings.ToLower(s[:3])) {
		return true
	}
	first, _ := utf8.DecodeRuneInString(s)
	return strings.ContainsRune("0123456789($¥€£,.", first)
}

func allDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}
