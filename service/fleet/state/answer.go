package state

import (
	"context"
	"encoding/json"

	"odograph/service/fleet/journal"
	"odograph/service/fleet/lastknown"
)

// answerBytes keeps a reply under the journal's limit, though JSON makes it a third larger.
// The largest possible state is just under it.
const answerBytes = 600_000

// held is the consumer's answer about one vehicle. A request is a JSON array of ids, and its reply
// has a held for each of the first ones, as many as fit.
type held struct {
	Seq   uint64          `json:"seq"`
	State lastknown.State `json:"state"`
}

func (t *turn) answer(request []byte) []byte {
	var ids []int64
	if json.Unmarshal(request, &ids) != nil {
		return nil
	}
	defer t.wakePublisher()
	t.mu.Lock()
	defer t.mu.Unlock()
	answers, size := make([]held, 0, len(ids)), 0
	for _, id := range ids {
		var h held
		if v := t.find(id); v != nil {
			h = held{Seq: v.Seq, State: v.State}
			t.toPublish(v) // whoever asks found no usable snapshot
		}
		if size += len(h.State); size > answerBytes && len(answers) > 0 {
			break
		}
		answers = append(answers, h)
	}
	reply, _ := json.Marshal(answers) // numbers and bytes cannot fail
	return reply
}

// ask returns what the consumer, on whichever node, holds of each of the first vehicles.
func ask(ctx context.Context, j *journal.Journal, ids []int64) (answers []held, err error) {
	request, err := json.Marshal(ids)
	if err != nil {
		return nil, err
	}
	reply, err := j.Ask(ctx, journal.State, request)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(reply, &answers)
	return answers, err
}
