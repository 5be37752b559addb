package apitest

import (
	"context"
	"crypto/tls"
	"maps"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
)

// The topics that a server writes by default, and the password of a Kafka with SASL.
const (
	ReportsTopic  = "odograph.reports"
	AlarmsTopic   = "odograph.alarms"
	KafkaPassword = "kafka-secret-2027"
)

// Kafka is one broker of franz-go's kfake, with both topics in four partitions.
type Kafka struct {
	Address string
	Cluster *kfake.Cluster // nil while it is stopped

	t        testing.TB
	settings Settings
	broker   []kfake.Opt
	reader   []kgo.Opt
}

// KafkaRecord is a message, whose JSON is read like a reply's.
type KafkaRecord struct {
	Reply
	Key       string
	Partition int32
}

// StartKafka runs a broker on loopback until the test ends.
func StartKafka(t testing.TB) *Kafka { return newKafka(t).Start() }

// StartSecureKafka is StartKafka with TLS, and with a value of kafka.sasl other than none.
func StartSecureKafka(t testing.TB, mechanism string) *Kafka {
	k := newKafka(t)
	file, trust := Certificate(t)
	pair, err := tls.LoadX509KeyPair(file, file)
	require.NoError(t, err)
	k.broker = append(k.broker, kfake.TLS(&tls.Config{Certificates: []tls.Certificate{pair}}), kfake.EnableSASL(),
		kfake.Superuser(strings.ToUpper(mechanism), "odograph", KafkaPassword), kfake.Superuser("PLAIN", "reader", "reader"))
	k.reader = append(k.reader, kgo.DialTLSConfig(trust), kgo.SASL(plain.Auth{User: "reader", Pass: "reader"}.AsMechanism()))
	maps.Copy(k.settings, Settings{
		"kafka.tls": "true", "kafka.tls_ca": file, "kafka.sasl": mechanism, "kafka.username": "odograph", "kafka.password": KafkaPassword,
	})
	return k.Start()
}

func newKafka(t testing.TB) *Kafka {
	address := FreeAddress(t)
	_, digits, _ := net.SplitHostPort(address)
	port, err := strconv.Atoi(digits)
	require.NoError(t, err)
	k := &Kafka{
		Address: address, t: t, settings: Settings{"kafka.brokers": address}, reader: []kgo.Opt{kgo.SeedBrokers(address)},
		broker: []kfake.Opt{kfake.Ports(port), kfake.DataDir(t.TempDir()), kfake.SeedTopics(4, ReportsTopic, AlarmsTopic)},
	}
	t.Cleanup(k.Stop)
	return k
}

// Settings make a server forward to the broker.
func (k *Kafka) Settings() Settings { return maps.Clone(k.settings) }

// Start runs a stopped broker again, on its port and with its messages.
func (k *Kafka) Start() *Kafka {
	k.t.Helper()
	var err error
	k.Cluster, err = kfake.NewCluster(k.broker...)
	require.NoError(k.t, err)
	return k
}

// Stop closes the broker's port and connections.
func (k *Kafka) Stop() {
	if k.Cluster != nil {
		k.Cluster.Close()
		k.Cluster = nil
	}
}

// Count is how many messages a topic holds.
func (k *Kafka) Count(topic string) (count int) {
	for _, partition := range k.Cluster.PartitionInfos(topic) {
		count += int(partition.HighWatermark)
	}
	return count
}

// Reports reads the topic of reports.
func (k *Kafka) Reports() []KafkaRecord { return k.Read(ReportsTopic) }

// Alarms reads the topic of alarms.
func (k *Kafka) Alarms() []KafkaRecord { return k.Read(AlarmsTopic) }

// Read returns at least all that a topic holds now, each partition in order.
func (k *Kafka) Read(topic string) (records []KafkaRecord) {
	k.t.Helper()
	ends := map[int32]int64{}
	for _, partition := range k.Cluster.PartitionInfos(topic) {
		if partition.HighWatermark > 0 {
			ends[partition.Partition] = partition.HighWatermark
		}
	}
	client, err := kgo.NewClient(append([]kgo.Opt{kgo.ConsumeTopics(topic), kgo.FetchMaxWait(100 * time.Millisecond)}, k.reader...)...)
	require.NoError(k.t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for len(ends) > 0 {
		fetches := client.PollFetches(ctx)
		require.NoError(k.t, fetches.Err())
		for r := range fetches.RecordsAll() {
			records = append(records, KafkaRecord{Reply{Body: r.Value, t: k.t, of: topic}, string(r.Key), r.Partition})
			if r.Offset+1 >= ends[r.Partition] {
				delete(ends, r.Partition)
			}
		}
	}
	return records
}
