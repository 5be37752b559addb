package alarm

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"iter"
	"slices"

	"odograph/service/fleet/trip"
	"odograph/service/store"
)

const pageSize = 1024

// memory is what the rules remember of every vehicle, by id. It is saved a page at a time, so a
// checkpoint of 300,000 vehicles is 300 rows. The names of exported fields are stored.
type memory struct{ pages []*page }

type page struct {
	watches [pageSize]watch
	changed bool
}

type watch struct {
	Newest   int64 // the time of its newest report
	Follower trip.Follower
	Marks    []mark // none for most
}

// mark is where one vehicle stands with one rule. Times are epoch milliseconds.
type mark struct {
	Rule    int64
	Alarm   int64 // the open one, or 0
	Since   int64 // from when the condition has held, or 0
	Flipped int64 // when an alarm was last raised or cleared; another report of that instant cannot undo it
	Fence   int64 // the one that it is in, or has left
	Inside  bool
}

// watch returns a vehicle's watch, to be changed.
func (m *memory) watch(id int64) *watch {
	p := m.page(id / pageSize)
	p.changed = true
	return &p.watches[id%pageSize]
}

func (m *memory) page(number int64) *page {
	for int64(len(m.pages)) <= number {
		m.pages = append(m.pages, nil)
	}
	if m.pages[number] == nil {
		m.pages[number] = &page{}
	}
	return m.pages[number]
}

// isOpen tells whether a vehicle has an open alarm of a rule.
func (m *memory) isOpen(id, rule int64) bool {
	found := m.page(id / pageSize).watches[id%pageSize].find(rule)
	return found != nil && found.Alarm != 0
}

// marked yields the vehicles that have marks. Change one through watch.
func (m *memory) marked() iter.Seq2[int64, []mark] {
	return func(yield func(int64, []mark) bool) {
		for number, p := range m.pages {
			for i := 0; p != nil && i < pageSize; i++ {
				if marks := p.watches[i].Marks; len(marks) > 0 && !yield(int64(number*pageSize+i), marks) {
					return
				}
			}
		}
	}
}

func (m *memory) changedPages() (count int) {
	for _, p := range m.pages {
		if p != nil && p.changed {
			count++
		}
	}
	return count
}

func (w *watch) find(rule int64) *mark {
	for i := range w.Marks {
		if w.Marks[i].Rule == rule {
			return &w.Marks[i]
		}
	}
	return nil
}

func (w *watch) mark(rule int64) *mark {
	if m := w.find(rule); m != nil {
		return m
	}
	w.Marks = append(w.Marks, mark{Rule: rule})
	return &w.Marks[len(w.Marks)-1]
}

// tidy drops the marks that say nothing any more.
func (w *watch) tidy() {
	w.Marks = slices.DeleteFunc(w.Marks, func(m mark) bool { return m.Alarm == 0 && m.Since == 0 && !m.Inside && m.Flipped < w.Newest })
	if len(w.Marks) == 0 {
		w.Marks = nil
	}
}

func (m *memory) save(tx *store.Tx) error {
	var data bytes.Buffer
	for number, p := range m.pages {
		if p == nil || !p.changed {
			continue
		}
		data.Reset()
		if err := gob.NewEncoder(&data).Encode(&p.watches); err != nil {
			return err
		}
		if err := tx.Exec("REPLACE INTO alarm_pages (number, watches) VALUES (?, ?)", number, data.Bytes()).Error; err != nil {
			return err
		}
		p.changed = false // if the transaction fails, the turn ends
	}
	return nil
}

func (m *memory) load(ctx context.Context, db *store.DB) error {
	var number int64
	var data []byte
	return db.EachRow(ctx, "SELECT number, watches FROM alarm_pages", nil, []any{&number, &data}, func() error {
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&m.page(number).watches); err != nil {
			return fmt.Errorf("page %d of alarm_pages: %w", number, err)
		}
		return nil
	})
}
