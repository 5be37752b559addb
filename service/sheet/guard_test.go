package sheet

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheShortCutSparesNoTextThatASpreadsheetConverts(t *testing.T) {
	parts := []string{"1", "2027", ".", ",", "-", "/", ":", " ", "e", "%", "(", ")", "$", "¥", "€", "£", "Jan", "SEPTEMBER", "oct", "may", "nov", "dec", "feb", "aug", "TRUE", "false", "x"}
	random, matched := rand.New(rand.NewPCG(1, 2)), 0
	for range 50_000 {
		var text string
		for range 1 + random.IntN(4) {
			text += parts[random.IntN(len(parts))]
		}
		if converted.MatchString(text) {
			matched++
			require.True(t, mayConvert(text), text)
		}
	}
	require.Greater(t, matched, 1000)
}
