package event

import (
	"maps"
	"slices"

	"odograph/model"
	"odograph/service/store"
)

// bound holds a table to the newest rows of each vehicle. It trims a vehicle after every keep/4 rows,
// so that most inserts cost no read, and the vehicle never has over a quarter more than keep.
type bound struct {
	table string
	keep  int
	added model.ByVehicle[uint16] // since its last trim
}

// unowned is how many times more is kept of what belongs to no vehicle.
const unowned = 20

func (b *bound) limit(vehicle int64) int {
	if vehicle == 0 {
		return unowned * b.keep
	}
	return b.keep
}

// newest drops the entries that would be trimmed as soon as they were stored.
func (b *bound) newest(entries []placed) []placed {
	left := map[int64]int{}
	for _, e := range entries {
		left[e.Vehicle]++
	}
	return slices.DeleteFunc(entries, func(e placed) bool {
		left[e.Vehicle]--
		return left[e.Vehicle] >= b.limit(e.Vehicle)
	})
}

func (b *bound) trim(tx *store.Tx, stored []placed) error {
	due := map[int64]bool{}
	for _, e := range stored {
		added := b.added.At(e.Vehicle)
		if *added++; int(*added) > b.limit(e.Vehicle)/4 {
			due[e.Vehicle], *added = true, 0
		}
	}
	for vehicles := range slices.Chunk(slices.Sorted(maps.Keys(due)), 100) {
		var excess []int64
		err := tx.Raw(`SELECT id FROM (SELECT id, vehicle_id, ROW_NUMBER() OVER (PARTITION BY vehicle_id ORDER BY id DESC) AS age
			FROM `+b.table+` WHERE vehicle_id IN ?) ranked WHERE age > CASE vehicle_id WHEN 0 THEN ? ELSE ? END LIMIT 30000`,
			vehicles, b.limit(0), b.keep).Scan(&excess).Error
		if err == nil && len(excess) > 0 {
			err = tx.Exec("DELETE FROM "+b.table+" WHERE id IN ?", excess).Error
		}
		if err != nil {
			return err
		}
	}
	return nil
}
