package ingest

import (
	"context"

	"odograph/model"
	"odograph/service/fleet/journal"
)

// Refusal is why a device was turned away; "" means that it was not.
type Refusal string

// The refusals that concern a vehicle.
const (
	UnknownVehicle Refusal = "unknown_vehicle"
	WrongSecret    Refusal = "wrong_secret"
	Disabled       Refusal = "disabled"
	OutOfScope     Refusal = "out_of_scope"
	Unavailable    Refusal = "server_unavailable"
)

// SignIn checks a vehicle's own credentials. A refused Sender names the vehicle as far as it is known.
func (s *Service) SignIn(ctx context.Context, name, secret string) (Sender, Refusal) {
	return check(ctx, name, s.vehicles.Profile, WrongSecret, func(p model.Profile) bool { return p.SecretMatches(secret) })
}

// Admit checks that a gateway with this scope may speak for a vehicle.
func (s *Service) Admit(ctx context.Context, name string, scope model.Scope) (Sender, Refusal) {
	return check(ctx, name, s.vehicles.Identify, OutOfScope, func(p model.Profile) bool { return scope.Has(p.DeptID) })
}

type lookUp func(ctx context.Context, vin string) (model.Profile, error)

func check(ctx context.Context, name string, find lookUp, otherwise Refusal, entitled func(model.Profile) bool) (Sender, Refusal) {
	vin, wellFormed := model.NormalizeVIN(name)
	if !wellFormed {
		return Sender{}, UnknownVehicle
	}
	profile, err := find(ctx, vin)
	switch {
	case model.IsNotFound(err):
		return Sender{VIN: vin}, UnknownVehicle
	case err != nil:
		return Sender{VIN: vin}, Unavailable
	case !entitled(profile):
		return senderOf(profile), otherwise
	case !profile.Enabled:
		return senderOf(profile), Disabled
	}
	return senderOf(profile), ""
}

func senderOf(p model.Profile) Sender {
	return Sender{ID: p.ID, VIN: p.VIN, Revision: p.Revision, DeptID: p.DeptID}
}

// Observe makes sure that no later check rests on a profile older than these changes.
func (s *Service) Observe(changes model.RegistryChanges) { s.vehicles.Observe(changes) }

// Record notes a connect, a disconnect or a refusal in the journal, without waiting.
func (s *Service) Record(kind journal.Kind, who *Sender, event journal.Connection) {
	switch kind {
	case journal.KindConnected:
		s.counts.connected.Add(1)
	case journal.KindDisconnected:
		s.counts.disconnected.add(event.Reason)
	default:
		s.counts.refused.add(event.Reason)
		limit := s.knownRefusals
		if who.ID == 0 {
			limit = s.otherRefusals
		}
		if !limit.Allow() {
			return
		}
	}
	event.Node = s.journal.Node()
	sc := s.scratch.Get().(*scratch)
	sc.entries = sc.entries[:0].AddConnection(kind, who.ID, who.VIN, s.clock().UnixMilli(), event)
	s.journal.Note(sc.entries)
	s.scratch.Put(sc)
}
