package mqtt

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"odograph/model"
	"odograph/service/fleet/ingest"
	"odograph/service/fleet/journal"
)

// gateway is the part of a connection that speaks for many vehicles. The connection's lock guards it.
type gateway struct {
	token  string
	scope  model.Scope
	routes map[string]*route // by VIN: the vehicles whose topics it has used
	all    *filter           // its subscription to the commands of all of those
}

func (c *conn) admitGateway(token string) ingest.Refusal {
	s := c.server
	c.gateway = &gateway{token: token, routes: map[string]*route{}}
	var refusal ingest.Refusal
	if c.gateway.scope, refusal = s.rightsOf(token); refusal != "" {
		return refusal
	}
	c.socket.mu.Lock()
	c.socket.maxBacklog = gatewayBacklog
	c.socket.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	c.id, s.gateways[c] = s.Journal.NewConnectionID(), struct{}{}
	return ""
}

func (s *Server) rightsOf(token string) (model.Scope, ingest.Refusal) {
	ctx, cancel := context.WithTimeout(s.ctx, 5*time.Second)
	defer cancel()
	caller, err := s.Authenticate(ctx, token)
	switch {
	case err != nil && model.ErrorOf(err).Kind != model.KindUnauthorized:
		return model.Scope{}, ingest.Unavailable
	case err != nil || caller.TokenID == 0:
		return model.Scope{}, refusedToken
	case !caller.Can(ingest.Permission):
		return model.Scope{}, refusedPermission
	}
	return caller.Scope(ingest.Permission), ""
}

// carry returns the route to a vehicle, and checks the gateway's right to it on first use.
func (c *conn) carry(name []byte) (*route, ingest.Refusal) {
	s, g := c.server, c.gateway
	for {
		c.mu.Lock()
		r, scope := g.routes[string(name)], g.scope
		if r == nil {
			r = g.routes[strings.ToUpper(string(name))]
		}
		c.mu.Unlock()
		if r != nil {
			return r, ""
		}
		changes := s.changes.Load()
		who, refusal := s.Ingest.Admit(s.ctx, string(name), scope)
		if refusal != "" {
			c.record(journal.KindRefused, &who, string(refusal))
			return nil, refusal
		}
		c.mu.Lock()
		if s.changes.Load() == changes && g.scope.Has(who.DeptID) { // else the answer is already out of date
			g.routes[who.VIN] = &route{Sender: who}
			c.record(journal.KindConnected, &who, "")
			if g.all != nil {
				s.Commands.Wake(who.VIN)
			}
		}
		c.mu.Unlock()
	}
}

// vehicleChanged lets go of a vehicle that the gateway may no longer speak for. Its own secret plays no part.
func (c *conn) vehicleChanged(change model.VehicleChange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.gateway.routes[change.VIN]
	if r == nil || !change.NewerThan(r.ID, r.Revision) {
		return
	}
	r.Revision, r.DeptID = change.Revision, change.DeptID
	why := revocation(change, r.ID)
	if why == nil && !c.gateway.scope.Has(change.DeptID) {
		why = endOutOfScope
	}
	if why != nil {
		delete(c.gateway.routes, change.VIN)
		c.record(journal.KindDisconnected, &r.Sender, why.reason)
	}
}

// checkGateways closes those whose token has lost rights. While rights cannot be read, they stay.
func (s *Server) checkGateways() {
	s.mu.RLock()
	conns := slices.Collect(maps.Keys(s.gateways))
	s.mu.RUnlock()
	byToken := map[string][]*conn{}
	for _, c := range conns {
		byToken[c.gateway.token] = append(byToken[c.gateway.token], c)
	}
	for token, conns := range byToken {
		scope, refusal := s.rightsOf(token)
		for _, c := range conns {
			if refusal == "" {
				c.rescope(scope)
			} else if refusal != ingest.Unavailable {
				c.stop(endTokenGone)
			}
		}
	}
}

func (c *conn) rescope(scope model.Scope) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if scope.Key() == c.gateway.scope.Key() {
		return
	}
	c.gateway.scope = scope
	for _, r := range c.gateway.routes {
		if !scope.Has(r.DeptID) {
			c.stop(endOutOfScope)
			return
		}
	}
}
