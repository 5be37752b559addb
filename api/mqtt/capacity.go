package mqtt

import (
	"context"

	"odograph/model"
)

// filesKept is how many open files connections leave to the journal, the stores and the console.
const filesKept = 512

var problemCrowded = model.Unavailable("mqtt_crowded",
	"MQTT connections take nearly all the open files that this node is allowed, and more will be turned away; raise that limit",
	"MQTT 连接已接近本节点可打开文件数的上限，更多连接将被拒绝；请调高该上限")

// capacity is how many connections may be open. It follows a limit that is raised while the node runs.
func capacity() int {
	limit := openFileLimit()
	return limit - min(limit/4, filesKept)
}

// add counts a new connection in, if there is room for it.
func (s *Server) add(c *conn) bool {
	most := capacity()
	s.mu.Lock()
	room := len(s.conns) < most
	if room {
		s.conns[c] = struct{}{}
	}
	s.mu.Unlock()
	if !room {
		s.crowdWarning.Do(func() {
			s.Log.Warn("MQTT connections are turned away; raise the limit of open files", "connections", most)
		})
	}
	return room
}

// Check is the endpoint's model.HealthCheck.
func (s *Server) Check(context.Context, *model.Health) *model.Error {
	if open, _ := s.Connections(); open > capacity()/20*19 {
		return problemCrowded
	}
	return nil
}
