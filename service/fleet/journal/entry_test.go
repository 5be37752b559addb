package journal

import (
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/model"
)

func FuzzBatchCodec(f *testing.F) {
	report := new(model.ReportDecoder).Decode([]byte(`{"soc":50,"gear":"D","tyre":2.4}`), 1)[0].Report
	whole := Entries{formatVersion}.AddReport(7, "VAN-1", 1767225600000, report).AddConnection(KindRefused, 0, "", 1, Connection{Reason: "unknown_vehicle"})
	for _, seed := range [][]byte{whole, whole[:len(whole)-1], whole[:9], {}, {formatVersion}, {formatVersion + 1}, {formatVersion, byte(KindReport), 1, 1, 0, 0}} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		batch, err := decodeBatch(1, message, 0)
		if err != nil {
			return
		}
		again := Entries{formatVersion}
		for _, e := range batch.Entries {
			if e.Kind == KindReport {
				e.Report().AppendJSON(nil)
			}
			if c := new(Connection); e.Decode(c) == nil {
				batch, err := decodeBatch(1, Entries{formatVersion}.AddConnection(KindConnected, 1, "", 1, *c), 0)
				require.NoError(t, err)
				var same Connection
				require.NoError(t, batch.Entries[0].Decode(&same))
				require.Equal(t, *c, same)
			}
			again = append(again.head(e.Kind, e.Vehicle, string(e.VIN), e.At, len(e.Data)), e.Data...)
		}
		same, err := decodeBatch(1, again, 0)
		require.NoError(t, err)
		require.Equal(t, batch.Entries, same.Entries)
	})
}

func TestBatchesThatCannotBeReadAreToldApart(t *testing.T) {
	whole := append(Entries{formatVersion}, numbered(1)...)
	_, err := decodeBatch(1, whole[:len(whole)-1], 0)
	require.ErrorIs(t, err, errDamaged)
	whole[0]++
	_, err = decodeBatch(1, whole, 0)
	require.ErrorIs(t, err, errNewerFormat)
}
