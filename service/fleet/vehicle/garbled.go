package vehicle

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"odograph/model"
)

// A few Chinese characters have GBK bytes that are also UTF-8, so no decoder objects to a file that
// holds only those: 鲁A12345 reads as ³A12345, and 叶伟 as Ҷΰ. Such values are refused for what they are.
var errGarbled = model.Invalid("garbled_text",
	"%q looks garbled; if it comes from a CSV file, name the file's encoding (encoding=gbk for one from Chinese Excel)",
	"%q 像是乱码；如来自 CSV 文件，请指定文件编码（中文版 Excel 保存的 CSV 为 encoding=gbk）")

// startsNoPlate is Latin-1's signs, phonetic and rare Latin letters, and rare Cyrillic ones.
var startsNoPlate = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0xa1, Hi: 0xbf, Stride: 1}, {Lo: 0x180, Hi: 0x36f, Stride: 1}, {Lo: 0x500, Hi: 0x52f, Stride: 1},
}}

var alphabets = []*unicode.RangeTable{unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Armenian, unicode.Hebrew, unicode.Arabic}

func checkPlate(plate string) *model.Error {
	if first, _ := utf8.DecodeRuneInString(tidy(plate)); unicode.Is(startsNoPlate, first) {
		return errGarbled.With(model.Clip(plate, 64))
	}
	return nil
}

// mixesAlphabets tells whether letters of two alphabets touch. Latin-1's go with any, as people do type them.
func mixesAlphabets(text string) bool {
	before := -1
	for _, r := range text {
		alphabet := -1
		if r > unicode.MaxLatin1 {
			alphabet = slices.IndexFunc(alphabets, func(letters *unicode.RangeTable) bool { return unicode.Is(letters, r) })
		}
		if before >= 0 && alphabet >= 0 && alphabet != before {
			return true
		}
		before = alphabet
	}
	return false
}
