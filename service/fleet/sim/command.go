package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// rememberedCommands bounds the ids that a vehicle keeps in order to ignore repeats.
const rememberedCommands = 64

type command struct {
	ID        json.RawMessage `json:"id"` // returned exactly as it came
	Type      string          `json:"type"`
	Params    json.RawMessage `json:"params"`
	ExpiresAt time.Time       `json:"expiresAt"`
}

type result struct {
	ID      json.RawMessage `json:"id"`
	OK      bool            `json:"ok"`
	Message string          `json:"message"`
}

// answer obeys a command, reports the new state at once, and then sends the result.
func (d *device) answer(payload []byte) {
	var cmd command
	if json.Unmarshal(payload, &cmd) != nil || cmd.ID == nil || slices.Contains(d.obeyed, string(cmd.ID)) {
		return
	}
	d.obeyed = append(d.obeyed[max(0, len(d.obeyed)+1-rememberedCommands):], string(cmd.ID))

	now := time.Now()
	res := result{ID: cmd.ID, OK: true, Message: "done"}
	if err := d.obey(cmd, now); err != nil {
		res.OK, res.Message = false, err.Error()
	} else {
		// The server settles two reports of one millisecond by content, not by order.
		if next := d.reportedAt.Add(time.Millisecond); now.Before(next) {
			now = next
		}
		d.report(now)
	}
	reply, _ := json.Marshal(res) // cannot fail: the id was valid JSON
	d.link.Publish(Topic(d.VIN, "results"), reply, 0)
	d.fleet.commands.Add(1)
}

func (d *device) obey(cmd command, now time.Time) error {
	if !cmd.ExpiresAt.IsZero() && now.After(cmd.ExpiresAt) {
		return errors.New("the command had expired when it arrived")
	}
	params := struct {
		On      bool
		Seconds float64
	}{On: true}
	if cmd.Params != nil && json.Unmarshal(cmd.Params, &params) != nil {
		return errors.New(`params must be an object, with "on" true or false and "seconds" a number`)
	}
	switch cmd.Type {
	case "lock", "unlock":
		d.car.locked = cmd.Type == "lock"
	case "flash":
	case "climate":
		d.car.climate = params.On
	case "setInterval":
		if params.Seconds < 1 || params.Seconds > 86400 {
			return errors.New(`"seconds" must be from 1 to 86400`)
		}
		d.interval = time.Duration(params.Seconds * float64(time.Second))
	default:
		return fmt.Errorf("this vehicle does not know the command %q", cmd.Type)
	}
	return nil
}
