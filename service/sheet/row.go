package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"odograph/model"
)

var (
	errNotBool    = model.Invalid("bad_boolean", "%q is not yes or no; write true or false", "%q 不是“是”或“否”；请填写 true 或 false")
	errNotNumber  = model.Invalid("bad_number", "%q is not a number", "%q 不是数字")
	errComma      = model.Invalid("ambiguous_number", "in %q the comma may separate thousands or decimals; write decimals with a point, and no separator for thousands", "%q 中的逗号可能是千位分隔符或小数点；请用点表示小数，且不要使用千位分隔符")
	errLostDigits = model.Invalid("digits_lost", "%q was saved as a number, in scientific notation or with decimals, which dropped digits; format the column as text and enter the value again", "%q 被当作数字保存，已丢失位数；请把该列设为文本格式后重新输入")
	errFormula    = model.Invalid("formula_error", "%s is a formula's error, not a value", "%s 是公式错误，不是有效值")
)

// Row is one row under the header. Its methods take a Column's name, and return
// the zero value for a blank cell or an absent column. Their errors name the
// value and the cause; the caller adds Line and the Reader's Title for the column.
type Row struct {
	// Line counts from 1, as an editor or a spreadsheet shows it.
	Line int
	// Cells match the Reader's Header, and have no space around them.
	Cells []string
	// Err is set when the cells cannot be trusted to stand under their headings.
	Err error

	reader *Reader
}

// Text is a cell as it is written.
func (r Row) Text(name string) string {
	if i, ok := r.reader.index[name]; ok {
		return r.Cells[i]
	}
	return ""
}

var (
	scientific = regexp.MustCompile(`^[+-]?\d([.,]\d+[eE]\+?|[eE]\+)\d+$`)
	// floated is a long whole number that a script wrote as a fraction.
	floated      = regexp.MustCompile(`^(\d{7,})\.0+$`)
	formulaError = regexp.MustCompile(`^#(N/A|NAME\?|(REF|VALUE|NUM|NULL|DIV/0)!|#{3,})$`)
)

// Identifier is a cell such as an ICCID or a phone number, in which every character counts.
func (r Row) Identifier(name string) (string, error) {
	s := r.Text(name)
	switch {
	case scientific.MatchString(s):
		return "", errLostDigits.With(s)
	case formulaError.MatchString(s):
		return "", errFormula.With(s)
	case strings.HasPrefix(s, "'") && allDigits(s[1:]):
		return s[1:], nil
	case floated.MatchString(s):
		digits, _, _ := strings.Cut(s, ".")
		if len(digits) > exactDigits {
			return "", errLostDigits.With(s)
		}
		return digits, nil
	}
	return s, nil
}

// Bool reads true, yes, 1, 是 and the like, and their opposites.
func (r Row) Bool(name string) (bool, error) {
	switch s := r.Text(name); strings.ToLower(s) {
	case "true", "t", "yes", "y", "1", "on", "enabled", "active", "是", "真", "启用", "正常":
		return true, nil
	case "", "false", "f", "no", "n", "0", "off", "disabled", "inactive", "否", "假", "禁用", "停用":
		return false, nil
	default:
		return false, errNotBool.With(s)
	}
}

var (
	thousandsOrDecimals = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)
	commaThousands      = regexp.MustCompile(`^[+-]?\d{1,3}(,\d{3}){2,}$|^[+-]?\d{1,3}(,\d{3})+\.\d+$`)
)

// Number reads a finite number with a decimal point or a decimal comma.
func (r Row) Number(name string) (float64, error) {
	written := r.Text(name)
	if written == "" {
		return 0, nil
	}
	s := strings.Replace(width.Fold.String(written), "−", "-", 1)
	if strings.Contains(s, ",") {
		if thousandsOrDecimals.MatchString(s) {
			return 0, errComma.With(written)
		}
		if commaThousands.MatchString(s) {
			s = strings.ReplaceAll(s, ",", "")
		}
		s = strings.Replace(s, ",", ".", 1)
	}
	number, err := strconv.ParseFloat(s, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, errNotNumber.With(written)
	}
	return number, nil
}
