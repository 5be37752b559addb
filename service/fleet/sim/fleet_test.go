package sim

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/model"
	"odograph/service/fleet/sim/link"
)

func startFleet(t *testing.T, vehicles []Vehicle, opts Options) *Fleet {
	fleet, done := NewFleet(vehicles, opts), make(chan error)
	go func() { done <- fleet.Run(t.Context()) }()
	t.Cleanup(func() { assert.NoError(t, <-done) })
	return fleet
}

func TestAVehicleAnswersEachCommandOnce(t *testing.T) {
	broker := newScriptedBroker(t)
	startFleet(t, Plan(Spec{Count: 1}), Options{Broker: broker.Broker, Interval: time.Hour})
	vehicle := broker.accept(packets.Accepted)
	assert.Equal(t, []string{Topic(vehicle.name, "commands")}, next[*packets.SubscribePacket](vehicle).Topics)
	assert.Contains(t, string(vehicle.take().Payload), `"locked":true`)

	vehicle.command(`{"id":1,"type":"unlock","params":null}`)
	assert.Contains(t, string(vehicle.take().Payload), `"locked":false`)
	result := vehicle.take()
	assert.Equal(t, Topic(vehicle.name, "results"), result.TopicName)
	assert.JSONEq(t, `{"id":1,"ok":true,"message":"done"}`, string(result.Payload))

	vehicle.command(`{"id":1,"type":"unlock"}`)
	for command, want := range map[string]string{
		`{"id":"a","type":"fly"}`:                                     `"id":"a","ok":false`,
		`{"id":3,"type":"lock","expiresAt":"2020-01-01T00:00:00Z"}`:   `"id":3,"ok":false`,
		`{"id":4,"type":"setInterval","params":{"seconds":"nearly"}}`: `"id":4,"ok":false`,
	} {
		vehicle.command(command)
		assert.Contains(t, string(vehicle.take().Payload), want)
	}

	vehicle.command(`{"id":5,"type":"climate","params":{"on":true}}`)
	assert.Contains(t, string(vehicle.take().Payload), `"locked":false,"climate":true`)
	vehicle.take()
	vehicle.command(`{"id":6,"type":"setInterval","params":{"seconds":1}}`)
	vehicle.take()
	assert.Contains(t, string(vehicle.take().Payload), `"id":6,"ok":true`)
	assert.Contains(t, string(vehicle.take().Payload), `"seq":5`, "the next report comes long before the hour")
}

func TestAnOutageCutsOffOneLabelAndLosesNoReport(t *testing.T) {
	broker, vehicles := newScriptedBroker(t), Plan(Spec{Count: 2})
	vehicles[0].Firmware, vehicles[1].Firmware = "bad", "good"
	fleet := startFleet(t, vehicles, Options{Broker: broker.Broker, Interval: 20 * time.Millisecond})
	clients := map[string]*scriptedClient{}
	for range vehicles {
		c := broker.accept(packets.Accepted)
		c.peek()
		clients[c.name] = c
	}

	require.Equal(t, 1, fleet.Outage(LabelFirmware, "bad", time.Hour))
	_, err := io.Copy(io.Discard, clients[vehicles[0].VIN])
	require.NoError(t, err)
	for range 5 {
		clients[vehicles[1].VIN].peek()
	}
	require.Eventually(t, func() bool { return fleet.Stats().Connected == 1 }, 10*time.Second, time.Millisecond)

	fleet.Outage(LabelFirmware, "bad", 0)
	back := broker.accept(packets.Accepted)
	assert.Equal(t, vehicles[0].VIN, back.name)
	for _, want := range []string{`"seq":1}`, `"seq":2}`, `"seq":3}`} {
		assert.Contains(t, string(back.take().Payload), want)
	}
}

func TestThePastComesFirstInArraysThatTheServerKeeps(t *testing.T) {
	broker, start := newScriptedBroker(t), time.Now()
	startFleet(t, Plan(Spec{Count: 1}), Options{Broker: broker.Broker, Interval: time.Hour, History: 24 * time.Hour})
	vehicle := broker.accept(packets.Accepted)

	var decoder model.ReportDecoder
	var times []int64
	for live := false; !live; {
		payload := vehicle.take().Payload
		require.Less(t, len(payload), model.MaxPacketBytes)
		for _, decoded := range decoder.Decode(payload, time.Now().UnixMilli()) {
			require.Empty(t, decoded.Aside, "%s", decoded.Source)
			times = append(times, decoded.Report.TS)
		}
		live = payload[0] == '{'
	}
	assert.IsIncreasing(t, times)
	assert.Greater(t, len(times), 1000)
	assert.WithinDuration(t, start.Add(-24*time.Hour), time.UnixMilli(times[0]), time.Minute)
}

func TestAFleetThatIsNotRegisteredFails(t *testing.T) {
	broker, done := newScriptedBroker(t), make(chan error)
	go func() { done <- NewFleet(Plan(Spec{Count: 1}), Options{Broker: broker.Broker}).Run(t.Context()) }()
	broker.accept(packets.ErrRefusedBadUsernameOrPassword)
	assert.ErrorIs(t, <-done, link.ErrRefused)
}

func TestALoadSendsAgainOnlyWhatWasNotAcknowledged(t *testing.T) {
	broker, done := newScriptedBroker(t), make(chan error)
	load := NewLoad(Plan(Spec{Count: 2}), LoadOptions{Broker: broker.Broker, Gateways: 1, Every: time.Second, InFlight: 2, Patience: time.Minute})
	sending, stop := context.WithCancel(t.Context())
	go func() { done <- load.Run(t.Context(), sending) }()

	first := broker.accept(packets.Accepted)
	first.take()
	unacked := first.peek()
	stop()
	require.NoError(t, first.Close())
	second := broker.accept(packets.Accepted)
	assert.Equal(t, unacked.Payload, second.take().Payload)
	for range load.Sent() - 2 { // only on a machine that stalled for a second
		second.take()
	}
	require.NoError(t, <-done)
	load.Close()
	assert.Equal(t, load.Sent(), load.Acked(0)+load.Acked(1))
	assert.Equal(t, 1, load.Reconnects())
}

func TestALoadGivesUpOnABrokerThatNeverAcknowledges(t *testing.T) {
	broker, done := newScriptedBroker(t), make(chan error)
	load := NewLoad(Plan(Spec{Count: 1}), LoadOptions{Broker: broker.Broker, InFlight: 3, Patience: 50 * time.Millisecond})
	defer load.Close()
	go func() { done <- load.Run(t.Context(), t.Context()) }()
	broker.accept(packets.Accepted)
	require.ErrorContains(t, <-done, "nothing was acknowledged")
	assert.Equal(t, 3, load.Sent())
}
