package mqtt_test

import (
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/eclipse/paho.golang/paho"
	paho3 "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// client5 is Paho's MQTT 5 client, with what the server sent it unasked.
type client5 struct {
	*paho.Client
	connack  *paho.Connack
	commands chan *paho.Publish
	ended    chan byte
}

func connect5(t *testing.T, s *apitest.Server, connect paho.Connect) (*client5, error) {
	c := &client5{commands: make(chan *paho.Publish, 100), ended: make(chan byte, 1)}
	c.Client = paho.NewClient(paho.ClientConfig{
		Conn: s.Dial().Conn, PacketTimeout: time.Minute,
		OnServerDisconnect: func(d *paho.Disconnect) { c.ended <- d.ReasonCode },
		OnPublishReceived: []func(paho.PublishReceived) (bool, error){func(r paho.PublishReceived) (bool, error) {
			c.commands <- r.Packet
			return true, nil
		}},
	})
	var err error
	connect.UsernameFlag, connect.PasswordFlag = true, true
	c.connack, err = c.Connect(t.Context(), &connect)
	return c, err
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatal("nothing came")
	}
	return value
}

func finish(t *testing.T, token paho3.Token) {
	t.Helper()
	receive(t, token.Done())
	require.NoError(t, token.Error())
}

func TestMosquittoPubReportsInEveryVersionAndQoS(t *testing.T) {
	t.Parallel()
	program, s := apitest.Need(t, "mosquitto_pub"), apitest.Start(t)
	s.NewVehicle("VAN-1")
	host, port, _ := net.SplitHostPort(s.MQTT)
	publish := func(version, secret string, more ...string) (string, error) {
		args := []string{"-h", host, "-p", port, "-V", version, "-u", "van-1", "-P", secret, "-t", "vehicles/van-1/telemetry"}
		output, err := exec.CommandContext(t.Context(), program, append(args, more...)...).CombinedOutput()
		return strings.ToLower(string(output)), err
	}
	sent := 0
	for _, version := range []string{"mqttv31", "mqttv311", "mqttv5"} {
		for qos := range 3 {
			sent++
			output, err := publish(version, apitest.Secret("VAN-1"), "-q", strconv.Itoa(qos), "-m", report(sent),
				"--retain", "--will-topic", "gone", "--will-payload", "bye", "-i", "kept", "--disable-clean-session")
			require.NoError(t, err, output)
		}
		output, err := publish(version, "wrong", "-m", report(99))
		require.Error(t, err)
		assert.Contains(t, output, "bad user name or password", version)
	}
	assert.Equal(t, counting(1, sent), stored(s, "VAN-1"))
}

func TestBothPahoClientsReportAndTakeCommands(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("OLD")
	s.NewVehicle("NEW")

	old := paho3.NewClient(paho3.NewClientOptions().AddBroker("tcp://" + s.MQTT).SetUsername("OLD").SetPassword(apitest.Secret("OLD")))
	finish(t, old.Connect())
	defer old.Disconnect(0)
	oldCommands := make(chan []byte, 1)
	finish(t, old.Subscribe("vehicles/OLD/commands", 2, func(_ paho3.Client, m paho3.Message) { oldCommands <- m.Payload() }))

	current, err := connect5(t, s, paho.Connect{Username: "NEW", Password: []byte(apitest.Secret("NEW"))})
	require.NoError(t, err)
	assert.NotEmpty(t, current.connack.Properties.AssignedClientID)
	_, err = current.Subscribe(t.Context(), &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{{Topic: "vehicles/NEW/#", QoS: 1}}})
	require.NoError(t, err)

	for qos := range byte(3) {
		finish(t, old.Publish("vehicles/OLD/telemetry", qos, false, report(int(qos))))
		_, err := current.Publish(t.Context(), &paho.Publish{
			Topic: "vehicles/NEW/telemetry", QoS: qos, Payload: []byte(report(int(qos))),
			Properties: &paho.PublishProperties{ContentType: "application/json", User: paho.UserProperties{{Key: "fw", Value: "2"}}},
		})
		require.NoError(t, err)
	}
	for _, vin := range []string{"OLD", "NEW"} {
		assert.Equal(t, counting(0, 2), stored(s, vin))
		command := s.Admin.Post("/vehicles/"+vin+"/commands", apitest.Object{"type": "flash"})
		apitest.Eventually(t, "it is delivered", func() bool { return s.Admin.Get(command.Path("/commands")).Text("status") == "delivered" })
	}
	assert.Contains(t, string(receive(t, oldCommands)), `"type":"flash"`)
	assert.Equal(t, "vehicles/NEW/commands", receive(t, current.commands).Topic)

	finish(t, old.Unsubscribe("vehicles/OLD/commands"))
	_, err = current.Unsubscribe(t.Context(), &paho.Unsubscribe{Topics: []string{"vehicles/NEW/#"}})
	require.NoError(t, err)
	s.Connect("NEW")
	assert.EqualValues(t, 0x8E, receive(t, current.ended), "session taken over")
}

func TestASignInIsRefusedWithTheProtocolsCode(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	s.NewVehicle("OFF", apitest.Object{"enabled": false})
	for _, c := range []struct {
		username, password, reason string
		old, current               byte
	}{
		{"VAN-1", "wrong", "wrong_secret", 4, 0x86},
		{"VAN-1", "", "wrong_secret", 4, 0x86},
		{"VAN-2", apitest.Secret("VAN-2"), "unknown_vehicle", 4, 0x86},
		{"OFF", "wrong", "wrong_secret", 4, 0x86},
		{"OFF", apitest.Secret("OFF"), "disabled", 5, 0x87},
		{"gateway", "wrong", "wrong_token", 4, 0x86},
		{"gateway", s.Admin.Token, "wrong_token", 4, 0x86},
		{"gateway", s.Admin.NewToken("vehicle:list"), "no_permission", 5, 0x87},
	} {
		d := s.Dial()
		assert.Equal(t, c.old, d.SignIn(c.username, c.password, 0), c.reason)
		d.ExpectClosed()
		current, err := connect5(t, s, paho.Connect{Username: c.username, Password: []byte(c.password)})
		require.Error(t, err)
		assert.Equal(t, c.current, current.connack.ReasonCode, c.reason)
		awaitEvent(t, s, strings.TrimPrefix(c.username, "gateway"), c.reason)
	}

	d := s.Dial()
	d.Send(&packets.ConnectPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Connect}, ProtocolName: "MQTT", ProtocolVersion: 2})
	assert.EqualValues(t, packets.ErrRefusedBadProtocolVersion, apitest.Expect[*packets.ConnackPacket](d).ReturnCode)
}

func TestTLSCarriesReportsAndCommands(t *testing.T) {
	t.Parallel()
	file, trust := apitest.Certificate(t)
	s := apitest.Start(t, apitest.Settings{"mqtt.tls_cert": file, "mqtt.tls_key": file})
	s.NewVehicle("VAN-1")
	d := s.Dial()
	d.Conn = tls.Client(d.Conn, trust)
	require.Zero(t, d.SignIn("VAN-1", apitest.Secret("VAN-1"), 60))
	d.Listen().Report(append(reports(1, 100), "["+strings.Join(reports(101, 1100), ",")+"]")...)
	assert.Equal(t, counting(1, 1100), stored(s, "VAN-1"))
	s.Admin.Post("/vehicles/VAN-1/commands", apitest.Object{"type": "lock"})
	command, _ := d.Command()
	assert.Equal(t, "lock", command.Text("type"))

	plain := s.Dial()
	_, err := fmt.Fprint(plain, "\x10\x0c\x00\x04MQTT\x04\x02\x00\x00\x00\x00")
	require.NoError(t, err)
	plain.ExpectClosed()

	s.Settings["mqtt.tls_listen"] = apitest.FreeAddress(t)
	s.Restart()
	s.Connect("VAN-1").Report(report(1101))
	secure := paho3.NewClient(paho3.NewClientOptions().AddBroker("ssl://" + s.Settings["mqtt.tls_listen"]).SetTLSConfig(trust).
		SetUsername("VAN-1").SetPassword(apitest.Secret("VAN-1")))
	finish(t, secure.Connect())
	defer secure.Disconnect(0)
	finish(t, secure.Publish("vehicles/VAN-1/telemetry", 1, false, report(1102)))
	assert.Equal(t, counting(1, 1102), stored(s, "VAN-1"))
}

func TestARenewedCertificateIsServedWithoutARestart(t *testing.T) {
	t.Parallel()
	file, trustsOld := apitest.Certificate(t)
	s := apitest.Start(t, apitest.Settings{"mqtt.tls_cert": file, "mqtt.tls_key": file})
	handshake := func(trust *tls.Config) error { return tls.Client(s.Dial().Conn, trust).HandshakeContext(t.Context()) }

	require.NoError(t, os.WriteFile(file, []byte("half written"), 0o600))
	s.Advance(time.Minute)
	require.NoError(t, handshake(trustsOld))

	renewed, trustsNew := apitest.Certificate(t)
	require.NoError(t, os.Rename(renewed, file))
	s.Advance(time.Minute)
	require.NoError(t, handshake(trustsNew))
}
