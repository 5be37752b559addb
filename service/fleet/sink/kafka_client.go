package sink

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"odograph/model"
)

const (
	// sendTimeout is how long the brokers may take for sendRecords, before the sink counts as failing.
	sendTimeout = 10 * time.Second
	sendRecords = 5000
)

var topicName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

func kafkaOptions(c model.KafkaConfig) ([]kgo.Opt, error) {
	for key, topic := range map[string]string{"kafka.reports_topic": c.ReportsTopic, "kafka.alarms_topic": c.AlarmsTopic} {
		if !topicName.MatchString(topic) {
			return nil, fmt.Errorf("%s must be 1 to 249 letters, digits, dots, hyphens or underscores", key)
		}
	}
	// The defaults give the order: an idempotent producer, acks from all replicas, and a partition by key.
	options := []kgo.Opt{
		kgo.SeedBrokers(c.Brokers...), kgo.ClientID("odograph"), kgo.AllowAutoTopicCreation(), kgo.DisableClientMetrics(),
		kgo.MaxBufferedRecords(math.MaxInt32), // send has the bound
		kgo.MetadataMinAge(250 * time.Millisecond),
	}
	if err := kgo.ValidateOpts(options...); err != nil {
		return nil, errors.New("kafka.brokers must be a list of host:port")
	}
	switch mechanism := saslOf(c); {
	case mechanism == nil && c.Username+c.Password != "":
		return nil, errors.New("kafka.sasl must name a mechanism when kafka.username or kafka.password is set")
	case mechanism != nil && (c.Username == "" || c.Password == ""):
		return nil, errors.New("kafka.sasl needs kafka.username and kafka.password")
	case mechanism != nil:
		options = append(options, kgo.SASL(mechanism))
	}
	trust, err := model.ClientTLS("kafka", c.TLS, c.TLSCA)
	if trust == nil {
		return options, err
	}
	return append(options, kgo.DialTLSConfig(trust)), nil
}

func saslOf(c model.KafkaConfig) sasl.Mechanism {
	switch c.SASL {
	case "plain":
		return plain.Auth{User: c.Username, Pass: c.Password}.AsMechanism()
	case "scram-sha-256":
		return scram.Auth{User: c.Username, Pass: c.Password}.AsSha256Mechanism()
	case "scram-sha-512":
		return scram.Auth{User: c.Username, Pass: c.Password}.AsSha512Mechanism()
	}
	return nil
}

type message struct{ vin, value []byte }

// producer writes to one topic. After a failure it starts again with a new client, so that nothing
// that an old one still holds can overtake what is sent again.
type producer struct {
	options []kgo.Opt
	topic   string
	outlet  *outlet
	client  *kgo.Client
}

// send returns once the brokers have confirmed every message, or ctx has ended.
func (p *producer) send(ctx context.Context, messages []message) error {
	if p.client == nil {
		if err := p.outlet.insist(ctx, func() error { return p.connect(ctx) }); err != nil {
			return err
		}
	}
	for some := range slices.Chunk(messages, sendRecords) {
		if err := p.outlet.insist(ctx, func() error { return p.produce(ctx, some) }); err != nil {
			return err
		}
	}
	return nil
}

// connect asks a broker at once: a producer would retry a wrong password in silence.
func (p *producer) connect(ctx context.Context) (err error) {
	if p.client != nil {
		return nil
	}
	if p.client, err = kgo.NewClient(p.options...); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if err = p.client.Ping(ctx); err != nil {
		p.close()
		return fmt.Errorf("no broker let this node in; check kafka.brokers, kafka.tls and kafka.sasl with its user: %w", err)
	}
	return nil
}

func (p *producer) produce(ctx context.Context, messages []message) error {
	if err := p.connect(ctx); err != nil {
		return err
	}
	records, all := make([]*kgo.Record, len(messages)), make([]kgo.Record, len(messages))
	for i, m := range messages {
		all[i] = kgo.Record{Topic: p.topic, Key: m.vin, Value: m.value}
		records[i] = &all[i]
	}
	// Only closing the client gives up records that are in flight.
	client, outcome := p.client, make(chan error, 1)
	go func() { outcome <- client.ProduceSync(context.WithoutCancel(ctx), records...).FirstErr() }()
	var err error
	select {
	case err = <-outcome:
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(sendTimeout):
		err = fmt.Errorf("the brokers confirmed nothing within %s", sendTimeout)
	}
	if err != nil {
		p.close()
		return fmt.Errorf("topic %s: %w", p.topic, err)
	}
	return nil
}

func (p *producer) close() {
	if p.client != nil {
		p.client.Close()
		p.client = nil
	}
}
