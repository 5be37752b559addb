package mqtt

import (
	v5 "github.com/eclipse/paho.golang/packets"
	v3 "github.com/eclipse/paho.mqtt.golang/packets"

	"odograph/service/fleet/ingest"
)

// ending is why a connection ends: the reason in its event, and the code of the DISCONNECT that
// tells an MQTT 5 client, or 0 if there is nobody to tell.
type ending struct {
	reason string
	code   byte
}

var (
	endByClient    = &ending{"client_disconnect", 0}
	endLost        = &ending{"connection_lost", 0}
	endNotReading  = &ending{"not_reading", 0}
	endNoConnect   = &ending{"no_connect", 0}
	endKeepAlive   = &ending{"keepalive_timeout", v5.DisconnectKeepAliveTimeout}
	endCutOff      = &ending{"incomplete_packet", v5.DisconnectMalformedPacket}
	endMalformed   = &ending{"protocol_error", v5.DisconnectProtocolError}
	endTooLarge    = &ending{"packet_too_large", v5.DisconnectPacketTooLarge}
	endBadTopic    = &ending{"unknown_topic", v5.DisconnectTopicNameInvalid}
	endForbidden   = &ending{"forbidden_topic", v5.DisconnectNotAuthorized}
	endReplaced    = &ending{"replaced", v5.DisconnectSessionTakenOver}
	endNewSecret   = &ending{"secret_changed", v5.DisconnectNotAuthorized}
	endDisabled    = &ending{string(ingest.Disabled), v5.DisconnectNotAuthorized}
	endDeleted     = &ending{"deleted", v5.DisconnectNotAuthorized}
	endOutOfScope  = &ending{string(ingest.OutOfScope), v5.DisconnectNotAuthorized}
	endTokenGone   = &ending{"token_revoked", v5.DisconnectNotAuthorized}
	endJournal     = &ending{"journal_unavailable", v5.DisconnectServerBusy}
	endUnavailable = &ending{string(ingest.Unavailable), v5.DisconnectServerBusy}
	endShutdown    = &ending{"server_shutdown", v5.DisconnectServerShuttingDown}
)

// The refusals that are particular to this endpoint.
const (
	refusedToken      ingest.Refusal = "wrong_token"
	refusedPermission ingest.Refusal = "no_permission"
	refusedVersion    ingest.Refusal = "unsupported_protocol"
	refusedJournal    ingest.Refusal = "journal_unavailable"
)

// refusalCodes gives a CONNACK's code before MQTT 5, and since. An unknown VIN and a wrong secret look alike.
func refusalCodes(refusal ingest.Refusal) (old, current byte) {
	switch refusal {
	case "":
		return v3.Accepted, v5.ConnackSuccess
	case ingest.UnknownVehicle, ingest.WrongSecret, refusedToken:
		return v3.ErrRefusedBadUsernameOrPassword, v5.ConnackBadUsernameOrPassword
	case ingest.Unavailable, refusedJournal:
		return v3.ErrRefusedServerUnavailable, v5.ConnackServerUnavailable
	case refusedVersion:
		return v3.ErrRefusedBadProtocolVersion, v5.ConnackBadAuthenticationMethod
	default:
		return v3.ErrRefusedNotAuthorised, v5.ConnackNotAuthorized
	}
}
