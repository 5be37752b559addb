package command

import (
	"context"
	"math/rand/v2"

	"odograph/model"
	"odograph/service/store"
)

// A skip clears the ids that other nodes take meanwhile, and tens of thousands of them still fit a device's 32 bits.
const minSkip, maxSkip = 1000, 100_000

// SkipIDs moves the next id on by a random step; call it at each start. A device ignores an id that it
// has had before, and a restored or new database would otherwise hand out the same ones again.
func (s *Service) SkipIDs(ctx context.Context) error {
	now := stamp(s.Clock)
	mark := model.Command{Params: model.CommandParams{}, CreatedAt: now, ExpiresAt: now}
	return s.DB.Tx(ctx, func(tx *store.Tx) error {
		for range 2 { // the first row learns the next id, and the second moves it
			if err := tx.Create(&mark).Error; err != nil {
				return err
			}
			if err := tx.Delete(&mark).Error; err != nil {
				return err
			}
			mark.ID += minSkip + rand.Int64N(maxSkip-minSkip)
		}
		return nil
	})
}
