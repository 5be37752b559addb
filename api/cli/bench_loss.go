package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"odograph/model"
)

// awaitHistory returns once all that was acknowledged is in history.
func (b *bench) awaitHistory(ctx context.Context) error {
	// Other vehicles may keep the backlog from ever being 0. The margin is for a server whose clock is ahead.
	enough := time.Now().Add(10 * time.Second)
	var through time.Time
	movedAt, shownAt := time.Now(), time.Now()
	for ; ; time.Sleep(100 * time.Millisecond) {
		var health model.Health
		err := b.server.get(ctx, "/health", &health)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil && (health.HistoryBacklog == 0 || health.HistoryThrough.After(enough)):
			return nil
		case health.HistoryThrough.After(through):
			through, movedAt = health.HistoryThrough, time.Now()
		case time.Since(movedAt) > 2*patience:
			return errors.Join(fmt.Errorf("history has stood still for %s, so the loss cannot be checked", 2*patience), err)
		}
		if err == nil && time.Since(shownAt) >= b.Progress {
			shownAt = time.Now()
			b.line("waiting", "for a backlog of %d", health.HistoryBacklog)
		}
	}
}

func (b *bench) checkLoss(ctx context.Context) error {
	var heard []int // a short or overloaded run does not get round to every vehicle
	for place := range b.vins {
		if b.load.Acked(place) > 0 {
			heard = append(heard, place)
		}
	}
	var acked, lost, doubled int
	count := min(b.Check, len(heard))
	for i := range count {
		place := heard[i*len(heard)/count]
		copies, err := b.storedCopies(ctx, b.vins[place])
		if err != nil {
			return err
		}
		for seq := 1; seq <= b.load.Acked(place); seq++ {
			if acked++; copies[seq] == 0 {
				lost++
			} else if copies[seq] > 1 {
				doubled++
			}
		}
	}
	b.line("loss", "%d lost and %d stored twice, of the %d reports of %d vehicles", lost, doubled, acked, count)
	if lost+doubled > 0 {
		return errors.New("history differs from what was acknowledged")
	}
	return nil
}

// storedCopies counts this run's rows in a vehicle's history, by their seq.
func (b *bench) storedCopies(ctx context.Context, vin string) (map[int]int, error) {
	copies := map[int]int{}
	query := url.Values{"limit": {"5000"}, "from": {b.began.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano)}}
	for {
		var page struct {
			Items []struct{ Seq int }
			Next  string
		}
		if err := b.server.get(ctx, "/vehicles/"+vin+"/history?"+query.Encode(), &page); err != nil {
			return nil, err
		}
		for _, report := range page.Items {
			copies[report.Seq]++
		}
		if page.Next == "" {
			return copies, nil
		}
		query.Set("cursor", page.Next)
	}
}
