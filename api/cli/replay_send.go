package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"odograph/service/fleet/sim"
	"odograph/service/fleet/sim/link"
	"odograph/service/fleet/sim/recording"
)

const (
	replayInFlight = 4096
	replayBatch    = 256 // rows for each write
	// notesShown bounds the lines about values left out, of which a bad column has one in every row.
	notesShown = 20
	// progressLineEvery is for a log file, which cannot show a bar.
	progressLineEvery = 5 * time.Second
)

// replay is one run through a recording.
type replay struct {
	rows *recording.Recording
	env  Env
	// inFlight has the rows that await their ack, by their tag on the link.
	inFlight    [replayInFlight]recording.Entry
	first, last time.Time

	mu                   sync.Mutex // for what follows, and for printing: acks come on the link's goroutine
	sent, refused, notes int
	bar                  *progressbar.ProgressBar
	lineAt               time.Time
}

func newReplay(rows *recording.Recording, env Env) *replay {
	r := &replay{rows: rows, env: env, lineAt: time.Now()}
	if file, ok := env.Err.(*os.File); ok && term.IsTerminal(int(file.Fd())) && rows.Rows > 0 {
		r.bar = progressbar.NewOptions(rows.Rows, progressbar.OptionSetWriter(file), progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionFullWidth(), progressbar.OptionClearOnFinish())
	}
	return r
}

func (r *replay) link(broker link.Broker, token string) *link.Link {
	return link.New(link.Options{
		Broker: broker, Window: replayInFlight, Patience: patience,
		Login: link.Login{ClientID: "replay-" + rand.Text()[:8], Username: gatewayUser, Password: token},
		Acked: func(tag int, _ time.Duration) { r.took(r.inFlight[tag]) },
		Declined: func(tag int) {
			row := r.inFlight[tag]
			r.refuse(row.Line, "the vehicle "+row.VIN+" is disabled, or outside the token's scope")
		},
	})
}

// each calls use for every row that is not refused.
func (r *replay) each(ctx context.Context, use func(recording.Entry) error) error {
	for row, err := range r.rows.Entries() {
		switch {
		case err != nil:
		case ctx.Err() != nil:
			err = ctx.Err()
		case row.Refusal != "":
			r.refuse(row.Line, row.Refusal)
		default:
			err = use(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) list(ctx context.Context) error {
	r.bar = nil
	return r.each(ctx, func(row recording.Entry) error {
		_, err := fmt.Fprintf(r.env.Out, "%s %s\n", row.VIN, row.Payload)
		r.took(row)
		return err
	})
}

func (r *replay) send(ctx context.Context, out *link.Link) error {
	count := 0
	err := r.each(ctx, func(row recording.Entry) error {
		if count%replayBatch == 0 {
			if err := out.Await(ctx, replayBatch); err != nil {
				return err
			}
		}
		tag := count % replayInFlight
		r.inFlight[tag] = row
		out.Publish(sim.Topic(row.VIN, "telemetry"), row.Payload, tag)
		count++
		return nil
	})
	if err != nil {
		return err
	}
	return out.Drain(ctx)
}

func (r *replay) took(row recording.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sent++; r.sent == 1 || row.At.Before(r.first) {
		r.first = row.At
	}
	if row.At.After(r.last) {
		r.last = row.At
	}
	if row.LeftOut != "" {
		if r.notes++; r.notes <= notesShown {
			fmt.Fprintf(r.clearLine(), "line %d is stored in part: %s\n", row.Line, row.LeftOut)
		}
	}
	r.showProgress()
}

func (r *replay) refuse(line int, cause string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refused++
	fmt.Fprintf(r.clearLine(), "line %d is refused: %s\n", line, cause)
	r.showProgress()
}

func (r *replay) clearLine() io.Writer {
	if r.bar != nil {
		_ = r.bar.Clear()
	}
	return r.env.Err
}

func (r *replay) showProgress() {
	if r.bar != nil {
		_ = r.bar.Add(1)
	} else if time.Since(r.lineAt) > progressLineEvery {
		r.lineAt = time.Now()
		fmt.Fprintf(r.env.Err, "%d of %d rows done\n", r.sent+r.refused, r.rows.Rows)
	}
}

// finish prints the counts, also after a failure.
func (r *replay) finish(err error, verb string) error {
	if r.clearLine(); r.notes > notesShown {
		fmt.Fprintf(r.env.Err, "and %d more rows are stored in part\n", r.notes-notesShown)
	}
	if r.sent > 0 {
		fmt.Fprintf(r.env.Out, "their times run from %s to %s\n", r.first.UTC().Format(time.RFC3339), r.last.UTC().Format(time.RFC3339))
	}
	fmt.Fprintf(r.env.Out, "%d rows %s, %d refused\n", r.sent, verb, r.refused)
	switch {
	case err != nil:
		return fmt.Errorf("stopped with %d rows to go, and it is safe to send the file again: %w", r.rows.Rows-r.sent-r.refused, err)
	case r.sent == 0 && r.refused > 0:
		return errors.New("every row was refused")
	}
	return nil
}
