package fleet_test

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"odograph/api/apitest"
	"odograph/api/cli"
)

// numberedReports are reports a second apart, whose field n counts from first.
func numberedReports(first, count int) (payloads []string) {
	for n := first; n < first+count; n++ {
		payloads = append(payloads, fmt.Sprintf(`{"ts":%d,"n":%d}`, 1767225600+n, n))
	}
	return payloads
}

// firstSeen returns each vehicle's field n in the order of the topic, without repeats.
func firstSeen(t *testing.T, records []apitest.KafkaRecord) map[string][]int64 {
	numbers, partitions := map[string][]int64{}, map[string]int32{}
	for _, r := range records {
		if partition, seen := partitions[r.Key]; seen {
			require.Equal(t, partition, r.Partition)
		}
		if partitions[r.Key] = r.Partition; !slices.Contains(numbers[r.Key], r.Int("telemetry.n")) {
			numbers[r.Key] = append(numbers[r.Key], r.Int("telemetry.n"))
		}
	}
	return numbers
}

func countTo(end int) (numbers []int64) {
	for n := range end {
		numbers = append(numbers, int64(n))
	}
	return numbers
}

func awaitMessages(t *testing.T, k *apitest.Kafka, topic string, count int) []apitest.KafkaRecord {
	t.Helper()
	apitest.Eventually(t, fmt.Sprint(topic, " holds ", count), func() bool { return k.Count(topic) >= count })
	return k.Read(topic)
}

func awaitHealth(t *testing.T, s *apitest.Server, code string, present bool) {
	t.Helper()
	apitest.Eventually(t, fmt.Sprint("/health has ", code, ": ", present), func() bool {
		return strings.Contains(string(s.Anonymous().Get("/health").Body), `"`+code+`"`) == present
	})
}

type journalConsumer struct {
	Name, Failure string
	Batches       int
	LagSeconds    float64
}

func consumerNamed(s *apitest.Server, name string) (found journalConsumer) {
	var backlog struct{ Consumers []journalConsumer }
	s.Admin.Get("/monitor/journal").Decode(&backlog)
	for _, c := range backlog.Consumers {
		if c.Name == name {
			found = c
		}
	}
	return found
}

// refusalToStart returns why a server with these settings does not start.
func refusalToStart(t *testing.T, settings apitest.Settings) string {
	t.Helper()
	own := apitest.Settings{"data.dir": t.TempDir(), "http.listen": apitest.FreeAddress(t), "mqtt.listen": apitest.FreeAddress(t)}
	cfg, err := cli.LoadSettings(nil, append(own.Vars(), settings.Vars()...))
	if err == nil {
		var node *cli.Node
		if node, err = cli.Start(context.Background(), cfg, time.Now, cli.Env{Out: io.Discard, Err: io.Discard}); err == nil {
			node.Stop()
		}
	}
	require.Error(t, err)
	return err.Error()
}

var lowCharge = apitest.Object{"name": "Low charge", "kind": "threshold", "field": "soc", "op": "<", "value": 20}

func TestKafkaGetsReportsAndAlarmsKeyedByVIN(t *testing.T) {
	t.Parallel()
	k := apitest.StartKafka(t)
	s := apitest.Start(t, k.Settings())
	s.NewVehicle("VAN-1")
	s.Admin.Post("/alarm-rules", lowCharge)
	s.Connect("VAN-1").Report(`{"ts":1767225600,"soc":5,"vin":"a \"b\""}`, `{broken`, `{"ts":1767229200,"soc":90}`)

	reports := awaitMessages(t, k, apitest.ReportsTopic, 2)
	require.Len(t, reports, 2)
	arrived := reports[0].Text("receivedAt")
	assert.JSONEq(t, `{"vin":"VAN-1","receivedAt":"`+arrived+`","ts":1767225600000,"telemetry":{"soc":5,"vin":"a \"b\""}}`, string(reports[0].Body))
	assert.Equal(t, "VAN-1", reports[0].Key)

	alarms := awaitMessages(t, k, apitest.AlarmsTopic, 2)
	for i, event := range []string{"raised", "cleared"} {
		assert.Equal(t, []string{"VAN-1", "VAN-1", event, "Low charge"},
			[]string{alarms[i].Key, alarms[i].Text("vin"), alarms[i].Text("event"), alarms[i].Text("alarm.ruleName")})
	}

	t.Run("kcat reads them", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		out, err := exec.CommandContext(ctx, apitest.Need(t, "kcat"), "-C", "-b", k.Address, "-t", apitest.ReportsTopic, "-c", "2", "-q", "-f", `%k %s\n`).Output()
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf("VAN-1 %s\nVAN-1 %s\n", reports[0].Body, reports[1].Body), string(out))
	})
}

func TestKafkaLagsVisiblyInAnOutageAndCatchesUpInOrder(t *testing.T) {
	t.Parallel()
	k := apitest.StartKafka(t)
	s := apitest.Start(t, k.Settings())
	s.Admin.Post("/alarm-rules", lowCharge)
	vins := []string{"VAN-1", "VAN-2", "VAN-3", "VAN-4", "VAN-5"}
	for _, vin := range vins {
		s.NewVehicle(vin)
		s.Connect(vin).Report(numberedReports(0, 50)...)
	}
	awaitMessages(t, k, apitest.ReportsTopic, 250)

	k.Stop()
	for _, vin := range vins {
		s.Connect(vin).Report(numberedReports(50, 50)...)
	}
	s.Connect("VAN-1").Report(`{"n":0,"soc":3}`)
	s.Drain()
	awaitHealth(t, s, "sink_lagging", true)
	apitest.Eventually(t, "the cause is shown", func() bool { return consumerNamed(s, "kafka").Failure != "" })
	assert.Positive(t, consumerNamed(s, "kafka").LagSeconds)
	assert.Contains(t, string(s.Admin.Get("/metrics").Body), `odograph_sink_failing{sink="kafka"} 1`)
	assert.NotContains(t, string(s.Anonymous().Get("/health").Body), k.Address)

	s.Restart()
	k.Start()
	awaitHealth(t, s, "sink_lagging", false)
	numbers := firstSeen(t, awaitMessages(t, k, apitest.ReportsTopic, 501))
	for _, vin := range vins {
		assert.Equal(t, countTo(100), numbers[vin], vin)
	}
	assert.Equal(t, "raised", awaitMessages(t, k, apitest.AlarmsTopic, 1)[0].Text("event"))
	assert.Zero(t, s.Admin.Get("/monitor/gaps").Int("total"))
}

func TestKafkaSignsInOverTLS(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	use := func(k *apitest.Kafka, change apitest.Settings) {
		for _, settings := range []apitest.Settings{k.Settings(), change} {
			for key, value := range settings {
				s.Settings[key] = value
			}
		}
		s.Restart()
	}
	var k *apitest.Kafka
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		k = apitest.StartSecureKafka(t, mechanism)
		use(k, nil)
		s.Connect("VAN-1").Report(`{"by":"` + mechanism + `"}`)
		apitest.Eventually(t, "the report came by "+mechanism, func() bool {
			return slices.ContainsFunc(k.Reports(), func(r apitest.KafkaRecord) bool { return r.Text("telemetry.by") == mechanism })
		})
	}

	stranger, _ := apitest.Certificate(t)
	use(k, apitest.Settings{"kafka.tls_ca": stranger})
	apitest.Eventually(t, "the certificate is refused", func() bool { return strings.Contains(consumerNamed(s, "kafka").Failure, "certificate") })
	use(k, apitest.Settings{"kafka.password": "wrong-secret"})
	apitest.Eventually(t, "the password is refused", func() bool {
		failure := consumerNamed(s, "kafka").Failure
		return strings.Contains(failure, "kafka.sasl") && !strings.Contains(failure, "certificate")
	})
	for _, secret := range []string{"wrong-secret", apitest.KafkaPassword} {
		assert.NotContains(t, s.Output()+string(s.Admin.Get("/monitor/journal").Body), secret)
	}
}

func TestKafkaSettingsThatCannotWorkStopTheStart(t *testing.T) {
	t.Parallel()
	for named, settings := range map[string]apitest.Settings{
		"kafka.brokers":       {"kafka.brokers": "127.0.0.1:port"},
		"kafka.reports_topic": {"kafka.reports_topic": "two words"},
		"kafka.password":      {"kafka.sasl": "plain", "kafka.username": "odograph"},
		"kafka.sasl":          {"kafka.password": "secret"},
		"kafka.tls_ca":        {"kafka.tls": "true", "kafka.tls_ca": t.TempDir()},
	} {
		if settings["kafka.brokers"] == "" {
			settings["kafka.brokers"] = apitest.FreeAddress(t)
		}
		assert.Contains(t, refusalToStart(t, settings), named)
	}
}

func TestAKafkaThatHangsDoesNotHoldUpAStop(t *testing.T) {
	t.Parallel()
	k := apitest.StartKafka(t)
	const produce = 0
	asked := make(chan struct{})
	k.Cluster.ControlKey(produce, func(kmsg.Request) (kmsg.Response, error, bool) {
		close(asked)
		return nil, nil, true // no answer, once
	})
	s := apitest.Start(t, k.Settings(), apitest.Embedded())
	s.NewVehicle("VAN-1")
	s.Connect("VAN-1").Report(numberedReports(0, 10)...)
	<-asked
	s.Restart()
	assert.Equal(t, countTo(10), firstSeen(t, awaitMessages(t, k, apitest.ReportsTopic, 10))["VAN-1"])
}
