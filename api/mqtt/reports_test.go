package mqtt_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/model"
)

func TestWhatCannotBeStoredIsAckedAndSetAside(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	d := s.Connect("VAN-1")
	d.Report(`{"soc":`, fmt.Sprintf(`[%s,{"ts":"noon"},%s]`, report(1), report(2)), report(3))
	assert.Equal(t, counting(1, 3), stored(s, "VAN-1"))
	var aside apitest.Reply
	apitest.Eventually(t, "both are set aside", func() bool {
		aside = s.Admin.Get("/vehicles/VAN-1/set-aside")
		return aside.Int("total") == 2
	})
	assert.ElementsMatch(t, []any{`{"soc":`, `{"ts":"noon"}`}, aside.List("items.*.payload"))
	assert.ElementsMatch(t, []any{"bad_json", "bad_time"}, aside.List("items.*.reason"))

	// The payload that grows most on its way to the journal still fits a batch.
	worst := `{"odometer":4,"` + strings.Repeat("<", 110) + `":{},"x":"` + strings.Repeat("<", 120) + `"}`
	d.Report("[" + strings.Repeat(worst+",", model.MaxReportsInArray-1) + worst + "]")
	assert.Len(t, stored(s, "VAN-1"), 3+model.MaxReportsInArray)
}

func TestReportsWithoutATimeKeepTheirOrder(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	s.Connect("VAN-1").Report(`[{"odometer":9},{"odometer":9},{"odometer":3}]`, `{"odometer":7}`, `{"odometer":1}`)
	assert.Equal(t, []int{9, 9, 3, 7, 1}, stored(s, "VAN-1"))
	assert.EqualValues(t, 1, s.Admin.Get("/vehicles/VAN-1/state").Int("telemetry.odometer"))
}

func TestPacketsMayArriveInAnyPieces(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	for round, piece := range []int{1, 7, 1 << 20} {
		d := s.Dial()
		d.VIN = "VAN-1"
		var stream bytes.Buffer
		require.NoError(t, connectPacket("VAN-1").Write(&stream)) // the client does not wait for its CONNACK
		for _, payload := range reports(5*round+1, 5*round+5) {
			require.NoError(t, d.Publication("telemetry", payload+strings.Repeat(" ", 150)).Write(&stream))
		}
		stream.WriteString("\xe0\x00") // nor for its acks
		for stream.Len() > 0 {
			_, err := d.Write(stream.Next(piece))
			require.NoError(t, err)
		}
		apitest.Expect[*packets.ConnackPacket](d)
		for id := range uint16(5) {
			assert.Equal(t, id+1, apitest.Expect[*packets.PubackPacket](d).MessageID)
		}
		d.ExpectClosed()
	}
	assert.Equal(t, counting(1, 15), stored(s, "VAN-1"))
}

func connectPacket(vin string) *packets.ConnectPacket {
	return &packets.ConnectPacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Connect}, ProtocolName: "MQTT", ProtocolVersion: 4,
		UsernameFlag: true, Username: vin, PasswordFlag: true, Password: []byte(apitest.Secret(vin)),
	}
}

func TestARepeatedQoS2PublishIsStoredOnce(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	d := s.Connect("VAN-1")
	p := d.Publication("telemetry", `{"odometer":1}`)
	p.Qos = 2
	for range 2 {
		d.Send(p)
		apitest.Expect[*packets.PubrecPacket](d)
		p.Dup = true
	}
	d.Send(&packets.PubrelPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Pubrel, Qos: 1}, MessageID: p.MessageID})
	apitest.Expect[*packets.PubcompPacket](d)
	p.Payload = []byte(`{"odometer":2}`) // the id is free again
	d.Send(p)
	apitest.Expect[*packets.PubrecPacket](d)
	assert.Equal(t, []int{1, 2}, stored(s, "VAN-1"))
}

func TestReportsCanBePostedOverHTTP(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	s.NewVehicle("OFF", apitest.Object{"enabled": false})
	poster := s.As(s.Admin.NewToken("telemetry:publish"))

	receipt := poster.Post("/vehicles/van-1/telemetry", fmt.Sprintf(`[%s,7,{"odometer":2,"soc":255}]`, report(1)))
	assert.JSONEq(t, `{"stored":2,"setAside":[{"index":1,"reason":"not_an_object"},{"index":2,"reason":"bad_field","fields":"soc"}]}`, string(receipt.Body))
	poster.Do(http.MethodPost, "/vehicles/VAN-1/telemetry", `{"soc":`).Refused(http.StatusUnprocessableEntity, "no_usable_report")
	poster.Do(http.MethodPost, "/vehicles/OFF/telemetry", report(3)).Refused(http.StatusConflict, "vehicle_disabled")
	assert.Equal(t, http.StatusNotFound, poster.Do(http.MethodPost, "/vehicles/VAN-2/telemetry", report(3)).Status)
	assert.Equal(t, http.StatusRequestEntityTooLarge, poster.Do(http.MethodPost, "/vehicles/VAN-1/telemetry", strings.Repeat(" ", model.MaxPacketBytes+1)).Status)
	assert.Equal(t, []int{1, 2}, stored(s, "VAN-1"))
	assert.True(t, s.Admin.Get("/vehicles/VAN-1/state").Bool("online"))
}
