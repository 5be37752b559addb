package mqtt

import (
	"cmp"
	"context"
	"time"

	"odograph/model"
	"odograph/service/fleet/command"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

// follow acts on what any node puts in the journal that concerns this node's connections.
func (s *Server) follow(ctx context.Context) {
	defer func() { s.follower.Close() }()
	for {
		run, err := s.follower.Next(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			// What was missed may have revoked any of them, so all must sign in again.
			s.Log.Error("this node lost its place in the journal and closes its MQTT connections", "error", err)
			s.follower.Close()
			s.follower = s.Journal.Follow(s.Journal.Last())
			s.stopAll()
			store.Pause(ctx, time.Second)
		}
		for _, batch := range run {
			for i := range batch.Entries {
				if e := &batch.Entries[i]; e.Kind != journal.KindReport {
					s.react(e)
				}
			}
		}
	}
}

func (s *Server) react(e *journal.Entry) {
	var err error
	switch e.Kind {
	case journal.KindConnected:
		err = s.connectedSomewhere(e)
	case journal.KindDisconnected:
		s.disconnectedSomewhere(e)
	case journal.KindVehicleChange:
		var changes model.RegistryChanges
		if err = e.Decode(&changes); err == nil {
			s.registryChanged(changes)
		}
	case journal.KindCommand:
		var call command.Call
		if err = e.Decode(&call); err == nil {
			s.Commands.Wake(call.VINs...)
		}
	case journal.KindNodeGone:
		// The others took this node for dead, and now show its vehicles as not connected.
		var gone journal.NodeGone
		if err = e.Decode(&gone); err == nil && gone.Run == s.Journal.Run() {
			s.stopAll()
		}
	default:
	}
	if err != nil {
		s.Log.Error("a journal entry cannot be read", "kind", e.Kind, "error", err)
	}
}

func (s *Server) stopAll() {
	for _, c := range s.all() {
		c.stop(endUnavailable)
	}
}

// connectedSomewhere keeps a vehicle to one connection: the one that comes last in the journal.
func (s *Server) connectedSomewhere(e *journal.Entry) error {
	s.mu.RLock()
	c := s.vehicles[string(e.VIN)]
	s.mu.RUnlock()
	if c == nil {
		return nil
	}
	var event journal.Connection
	err := e.Decode(&event)
	switch {
	case event.ID == c.id:
		c.recorded = true
	case err == nil && c.recorded && !event.Gateway && event.ID.Run() != c.id.Run():
		c.stop(endReplaced)
	}
	return err
}

// disconnectedSomewhere has a gateway that still carries the vehicle say so again, since a vehicle's
// state holds only one connection and that may be the one which has ended.
func (s *Server) disconnectedSomewhere(e *journal.Entry) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for c := range s.gateways {
		c.mu.Lock()
		if r := c.gateway.routes[string(e.VIN)]; r != nil && !c.stopped() {
			c.record(journal.KindConnected, &r.Sender, "")
		}
		c.mu.Unlock()
	}
}

func (s *Server) registryChanged(changes model.RegistryChanges) {
	s.Ingest.Observe(changes)
	s.changes.Add(1)
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, change := range changes.Vehicles {
		if c := s.vehicles[change.VIN]; c != nil && change.Revokes(c.own.ID, c.own.Revision) {
			c.stop(cmp.Or(revocation(change, c.own.ID), endNewSecret))
		}
		for c := range s.gateways {
			c.vehicleChanged(change)
		}
	}
}

// revocation says why, after a change, nobody may speak for the vehicle with that id, or is nil.
func revocation(change model.VehicleChange, id int64) *ending {
	switch {
	case change.Deleted || change.ID != id:
		return endDeleted
	case !change.Enabled:
		return endDisabled
	}
	return nil
}
