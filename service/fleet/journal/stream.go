package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	streamName    = "ODOGRAPH"
	bucketName    = "ODOGRAPH_ROSTER"
	writeSubject  = "odograph.journal"
	storedSubject = "odograph.stored" // an outside server repeats each stored batch here, for all nodes
	askSubject    = "odograph.ask."
	idKey         = "odograph.id"

	maxMessage     = 1 << 20 // NATS's default max_payload
	minSize        = 4 << 20
	maxDefaultSize = 64 << 30

	requestTimeout = 3 * time.Second
)

func (j *Journal) connect(context.Context) (err error) {
	options := []nats.Option{
		nats.Name("odograph " + j.opts.Node), nats.MaxReconnects(-1), nats.ReconnectWait(200 * time.Millisecond),
		nats.ReconnectBufSize(-1), // a write fails at once rather than wait unseen in the client
		nats.PingInterval(5 * time.Second),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { j.log.Warn("journal connection", "error", err) }),
	}
	if j.opts.URL == "" {
		j.embedded = &embedded{dir: j.opts.Dir, log: j.log}
		if err := j.embedded.start(); err != nil {
			return err
		}
		options = append(options, nats.InProcessServer(j.embedded), nats.PingInterval(time.Hour), nats.Timeout(time.Minute))
	}
	if j.conn, err = nats.Connect(j.opts.URL, options...); err != nil {
		if inner := errors.Unwrap(err); inner != nil {
			err = inner // a parse error would repeat the URL, password and all
		}
		return fmt.Errorf("cannot reach the NATS server named by nats.url: %w", err)
	}
	if j.conn.MaxPayload() < maxMessage {
		return fmt.Errorf("the NATS server's max_payload is %d bytes and must be at least 1MB", j.conn.MaxPayload())
	}
	j.js, err = jetstream.New(j.conn, jetstream.WithDefaultTimeout(writeTimeout))
	return err
}

func (j *Journal) disconnect() {
	if j.conn != nil {
		j.conn.Close()
	}
	if j.embedded != nil {
		j.embedded.stop()
	}
}

func (j *Journal) openStream(ctx context.Context) (err error) {
	if _, err := j.js.AccountInfo(ctx); err != nil {
		return fmt.Errorf("the NATS server does not offer JetStream (start it with -js): %w", err)
	}
	if j.stream, j.bucket, err = j.ensureStream(ctx); err != nil {
		return err
	}
	info := j.stream.CachedInfo()
	if j.id = info.Config.Metadata[idKey]; j.id == "" {
		return fmt.Errorf("the NATS server must be 2.10 or later, and the stream %s one that odograph made there", streamName)
	}
	if j.embedded == nil && j.opts.MaxSize == 0 {
		return nil
	}
	size, err := j.size(int64(info.State.Bytes))
	if err != nil {
		return err
	}
	// JetStream would meet a limit below the present size by dropping batches that nobody has read.
	info.Config.MaxBytes = max(size, int64(info.State.Bytes)+maxMessage)
	if _, err = j.js.UpdateStream(ctx, info.Config); err != nil {
		return fmt.Errorf("apply journal.max_size: %w", err)
	}
	return nil
}

// ensureStream finds the stream and the roster's bucket, or creates them. Nodes may race to do so.
func (j *Journal) ensureStream(ctx context.Context) (jetstream.Stream, jetstream.KeyValue, error) {
	// The bucket comes first, since the stream may take all the room that is left.
	bucket, err := j.js.KeyValue(ctx, bucketName)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		bucket, err = j.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucketName, MaxBytes: 1 << 20, Replicas: j.replicas()})
	}
	if err != nil {
		return nil, nil, fmt.Errorf("open bucket %s: %w", bucketName, err)
	}
	stream, err := j.js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if stream, err = j.createStream(ctx); errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			stream, err = j.js.Stream(ctx, streamName)
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("open stream %s: %w", streamName, err)
	}
	return stream, bucket, nil
}

func (j *Journal) replicas() int {
	if j.embedded != nil {
		return 1
	}
	if j.opts.Replicas == 0 && j.conn.ConnectedClusterName() != "" {
		return 3
	}
	return j.opts.Replicas
}

func (j *Journal) createStream(ctx context.Context) (jetstream.Stream, error) {
	size, err := j.size(0)
	if err != nil {
		return nil, err
	}
	config := jetstream.StreamConfig{
		Name: streamName, Subjects: []string{writeSubject}, Storage: jetstream.FileStorage,
		Retention: jetstream.LimitsPolicy, Discard: jetstream.DiscardNew, MaxBytes: size,
		Replicas: j.replicas(), AllowDirect: true, DenyDelete: true,
		FirstSeq: freshSequence(), Metadata: map[string]string{idKey: cmp.Or(j.id, rand.Text())},
	}
	if j.embedded == nil {
		config.RePublish = &jetstream.RePublish{Source: writeSubject, Destination: storedSubject}
	}
	// An outside server does not say how much room it has, but refuses a stream that does not fit.
	for {
		stream, err := j.js.CreateStream(ctx, config)
		tooBig := isAPIError(err, server.JSStorageResourcesExceededErr, server.JSClusterNoPeersErrF, server.JSStreamMaxStreamBytesExceeded)
		if !tooBig || j.opts.MaxSize != 0 || config.MaxBytes/2 < minSize {
			return stream, err
		}
		config.MaxBytes /= 2
	}
}

// size returns the limit for a stream that now holds used bytes.
func (j *Journal) size(used int64) (int64, error) {
	if j.opts.MaxSize != 0 || j.embedded == nil {
		return cmp.Or(j.opts.MaxSize, maxDefaultSize), nil
	}
	free, err := j.embedded.free()
	return min(max((free+used)/2, minSize), maxDefaultSize), err
}

// freshSequence is above every sequence of every earlier stream, since no stream takes a million
// batches a second. States and checkpoints are stamped with sequences and outlive a lost journal.
func freshSequence() uint64 { return uint64(time.Now().UnixMicro()) }

// listen feeds the tail with other nodes' batches. One that goes missing is fetched by its readers.
func (j *Journal) listen(context.Context) error {
	if j.embedded != nil {
		return nil
	}
	_, err := j.conn.Subscribe(storedSubject, func(m *nats.Msg) {
		if seq, err := strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64); err == nil {
			j.tail.add(seq, m.Data, 0)
		}
	})
	return err
}

func isAPIError(err error, codes ...server.ErrorIdentifier) bool {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		for _, code := range codes {
			if api.ErrorCode == jetstream.ErrorCode(code) {
				return true
			}
		}
	}
	return false
}
