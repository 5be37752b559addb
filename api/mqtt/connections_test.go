package mqtt_test

import (
	"bytes"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/model"
)

func TestANewConnectionReplacesTheOldAndGetsTheCommands(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	checkReplacement(t, s, s)
}

func checkReplacement(t *testing.T, first, second *apitest.Server) {
	old := first.Connect("VAN-1").Listen()
	awaitConnected(t, second, "VAN-1", true)
	current := second.Connect("VAN-1").Listen()
	old.ExpectClosed()
	awaitEvent(t, first, "VAN-1", "replaced")
	first.Drain()
	assert.True(t, first.Admin.Get("/vehicles/VAN-1/state").Bool("connected"))
	sent := first.Admin.Post("/vehicles/VAN-1/commands", apitest.Object{"type": "unlock"})
	command, _ := current.Command()
	assert.Equal(t, sent.ID(), command.ID())

	require.NoError(t, current.Close())
	awaitConnected(t, first, "VAN-1", false)
	awaitEvent(t, first, "VAN-1", "connection_lost")
}

func TestAVehicleCannotUseAnothersTopics(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	s.NewVehicle("VAN-2")
	for _, topic := range []string{"vehicles/VAN-2/telemetry", "vehicles/VAN-2/results", "vehicles/VAN-1/commands", "vehicles/+/telemetry", "telemetry"} {
		d := s.Connect("VAN-1")
		p := d.Publication("", report(1))
		p.TopicName = topic
		d.Send(p)
		d.ExpectClosed()
	}
	d := s.Connect("VAN-1")
	for _, topic := range []string{"#", "vehicles/+/commands", "vehicles/#", "$SYS/#", "vehicles/VAN-1/telemetry", "vehicles/VAN-2/commands"} {
		assert.EqualValues(t, 0x80, d.Subscribe(topic), topic)
	}
	d.ExpectClosed()
	awaitEvent(t, s, "VAN-1", "forbidden_topic")
	awaitEvent(t, s, "VAN-1", "unknown_topic")
	assert.Empty(t, stored(s, "VAN-1"))
	assert.Empty(t, stored(s, "VAN-2"))
}

func TestAChangeOfSecretDisablingAndDeletingCloseTheConnection(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	checkRevocation(t, s, s)
}

func checkRevocation(t *testing.T, serving, changing *apitest.Server) {
	for vin, change := range map[string]func(path string){
		"ROTATED":  func(path string) { changing.Admin.Post(path+"/secret", apitest.Object{}) },
		"DISABLED": func(path string) { changing.Admin.Patch(path, apitest.Object{"enabled": false}) },
		"DELETED":  func(path string) { changing.Admin.Delete(path) },
	} {
		changing.NewVehicle(vin)
		d := serving.Connect(vin)
		changing.Admin.Patch("/vehicles/"+vin, apitest.Object{"plate": "B-1"})
		d.Report(report(1))
		d.Report(report(2)) // a harmless edit closes nothing
		change("/vehicles/" + vin)
		d.ExpectClosed()
		assert.NotZero(t, serving.Dial().SignIn(vin, apitest.Secret(vin), 0), vin)
	}
	awaitEvent(t, changing, "ROTATED", "secret_changed")
	awaitEvent(t, changing, "DISABLED", "disabled")
}

func TestKeepAliveEndsOnlyASilentConnection(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("SILENT")
	s.NewVehicle("PINGING")
	pinging, silent := s.Dial(), s.Dial()
	require.Zero(t, pinging.SignIn("PINGING", apitest.Secret("PINGING"), 2))
	start := time.Now()
	require.Zero(t, silent.SignIn("SILENT", apitest.Secret("SILENT"), 3))
	apitest.Eventually(t, "the silent one is dropped", func() bool {
		pinging.Send(packets.NewControlPacket(packets.Pingreq))
		apitest.Expect[*packets.PingrespPacket](pinging)
		return s.Admin.Get("/connection-events?vin=SILENT&reason=keepalive_timeout").Int("total") == 1
	})
	assert.Greater(t, time.Since(start), 4500*time.Millisecond)
	silent.ExpectClosed()
	pinging.Report(report(1))
}

func TestABrokenClientEndsAloneAndAtOnce(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("GOOD")
	s.NewVehicle("BAD")
	good := s.Connect("GOOD")
	for name, data := range map[string]string{
		"a claimed length of 256 MB": "\x30\xff\xff\xff\x7f",
		"a CONNECT of 256 MB":        "\x10\xff\xff\xff\x7f",
		"an endless length":          "\x30\xff\xff\xff\xff\x01",
		"a topic past the end":       "\x32\x04\x00\x09ab",
		"QoS 3":                      "\x36\x05\x00\x01a\x00\x01",
		"a cut-off SUBSCRIBE":        "\x82\x05\x00\x01\x00\x09a",
		"a cut-off CONNECT":          "\x10\x07\x00\x04MQTT\x05",
		"a reserved type":            "\x00\x02\x00\x01",
	} {
		for _, d := range []*apitest.Device{s.Dial(), s.Connect("BAD")} {
			start := time.Now()
			_, err := d.Write([]byte(data))
			require.NoError(t, err)
			d.ExpectClosed()
			assert.Less(t, time.Since(start), 9*time.Second, "%s was left to time out", name)
		}
	}
	awaitEvent(t, s, "BAD", "packet_too_large")
	awaitEvent(t, s, "BAD", "protocol_error")

	overhead := len("\x32...") + len("..vehicles/GOOD/telemetry..")
	largest := report(1) + strings.Repeat(" ", model.MaxPacketBytes-overhead-len(report(1)))
	good.Report(largest)
	assert.Equal(t, []int{1}, stored(s, "GOOD"))
	_ = good.Publication("telemetry", largest+" ").Write(good) // the server need not read it all
	good.ExpectClosed()
}

func TestAClientThatStallsIsDroppedAndNoOtherNotices(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	for _, vin := range []string{"GOOD", "CUT", "DEAF"} {
		s.NewVehicle(vin)
	}
	good, mute, cut, deaf := s.Connect("GOOD"), s.Dial(), s.Connect("CUT"), s.Connect("DEAF")
	_, err := cut.Write([]byte("\x32\x40\x00\x16vehicles/CUT"))
	require.NoError(t, err)

	require.NoError(t, deaf.Conn.(*net.TCPConn).SetReadBuffer(4096))
	require.NoError(t, deaf.SetWriteDeadline(time.Now().Add(time.Minute)))
	var burst bytes.Buffer
	for range 2000 {
		require.NoError(t, deaf.Publication("telemetry", "[]").Write(&burst))
	}
	sent := 0
	for err == nil {
		sent++
		good.Report(report(sent))
		_, err = deaf.Write(burst.Bytes())
	}
	require.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	awaitEvent(t, s, "DEAF", "not_reading")

	mute.ExpectClosed()
	cut.ExpectClosed()
	awaitEvent(t, s, "CUT", "incomplete_packet")
	good.Report(report(sent + 1))
	assert.Equal(t, counting(1, sent+1), stored(s, "GOOD"))
}

func TestAClientThatLeavesRightAfterAPublishIsSeenToLeave(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	for n := 1; n <= 10; n++ {
		d := s.Connect("VAN-1")
		p := d.Publication("telemetry", report(n))
		p.Qos = byte(n % 2)
		d.Send(p)
		require.NoError(t, d.Close())
		apitest.Eventually(t, "the loss is recorded", func() bool {
			return s.Admin.Get("/connection-events?vin=VAN-1&reason=connection_lost").Int("total") == int64(n)
		})
	}
	assert.Equal(t, counting(1, 10), stored(s, "VAN-1"))
}

func TestStoppingSendsEveryPendingAckFirst(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	d := s.Connect("VAN-1").Listen()
	for _, payload := range reports(1, 500) {
		d.Send(d.Publication("telemetry", payload))
	}
	// The answer to a ping shows that all before it has been read.
	d.Send(packets.NewControlPacket(packets.Pingreq))
	acks := 0
	for p, err := d.Next(); err == nil; p, err = d.Next() {
		if _, isAck := p.(*packets.PubackPacket); isAck {
			acks++
		} else {
			s.Stop()
		}
	}
	assert.Equal(t, 500, acks)
	s.Restart()
	s.Admin = s.SignIn("admin", apitest.AdminPassword)
	assert.Equal(t, counting(1, 500), stored(s, "VAN-1"))
	awaitEvent(t, s, "VAN-1", "server_shutdown")
}
