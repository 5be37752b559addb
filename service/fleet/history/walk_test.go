package history

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/require"
)

// sortedRows is one vehicle's history in memory.
type sortedRows struct {
	Store
	rows []Row
}

func (s sortedRows) Read(_ context.Context, _ int64, after Place, to int64, limit int) ([]Row, error) {
	first := sort.Search(len(s.rows), func(i int) bool {
		return s.rows[i].TS > after.TS || s.rows[i].TS == after.TS && s.rows[i].Hash > after.Hash
	})
	end := sort.Search(len(s.rows), func(i int) bool { return s.rows[i].TS > to })
	return s.rows[first:min(end, first+limit)], nil
}

func TestAWalkYieldsEachRowOnceHoweverTheRateChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		var stored sortedRows
		var want, got []int64
		var row Row
		for range 6 {
			gap := []int64{0, 1, 1000, 30_000}[random.IntN(4)]
			for range random.IntN(2 * walkRows) {
				row.TS, row.Hash = row.TS+gap, row.Hash+1
				stored.rows, want = append(stored.rows, row), append(want, row.Hash)
			}
		}
		for row, err := range Walk(t.Context(), stored, 1, 0, math.MaxInt64) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, row.Hash)
		}
		require.True(t, slices.Equal(want, got), "%d rows, not %d", len(got), len(want))
	}
}
