package journal

// Knows tells whether a process was in the roster at the last round: it lived, or its end was yet to be announced.
func (j *Journal) Knows(run int32) bool {
	j.turns.mu.Lock()
	defer j.turns.mu.Unlock()
	_, listed := j.turns.known.Nodes[run]
	return listed
}
