package journal

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
)

// ErrNoAnswer means that no node answers under a name at present, as during a takeover.
var ErrNoAnswer = errors.New("no node answers")

// Answer replies to every node's Ask for that name, one request at a time, until ctx ends.
// A reply must stay under 1 MB.
func (j *Journal) Answer(ctx context.Context, name string, reply func(request []byte) []byte) error {
	sub, err := j.conn.Subscribe(askSubject+name, func(m *nats.Msg) {
		if ctx.Err() != nil {
			return
		}
		if err := m.Respond(reply(m.Data)); err != nil {
			j.log.Warn("an answer was not sent", "name", name, "error", err)
		}
	})
	if err != nil {
		return err
	}
	<-ctx.Done()
	_ = sub.Unsubscribe() // fails only if the connection, and so the subscription, is gone
	return nil
}

// Ask puts a request to whichever node answers under that name.
func (j *Journal) Ask(ctx context.Context, name string, request []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	m, err := j.conn.RequestWithContext(ctx, askSubject+name, request)
	if err != nil {
		return nil, fmt.Errorf("%w for %s: %w", ErrNoAnswer, name, err)
	}
	return m.Data, nil
}
