package cache

import (
	"time"

	"github.com/maypok86/otter/v2"
)

// Memory is a bounded cache in this node's memory.
type Memory[V any] struct{ values untypedMemory }

// untypedMemory hides otter's generic types. The compiler builds them again in every package that
// can see them, for each type of value, which takes seconds each time.
type untypedMemory interface {
	GetIfPresent(key string) (any, bool)
	Set(key string, value any) (any, bool)
	SetIfAbsent(key string, value any) (any, bool)
	Invalidate(key string) (any, bool)
}

//go:noinline
func newUntypedMemory(size int, lifetime time.Duration) untypedMemory {
	options := &otter.Options[string, any]{MaximumSize: size}
	if lifetime > 0 {
		options.ExpiryCalculator = otter.ExpiryWriting[string, any](lifetime)
	}
	return otter.Must(options)
}

// NewMemory makes a cache of up to size values, each kept for the lifetime, or until it is evicted if that is zero.
func NewMemory[V any](size int, lifetime time.Duration) Memory[V] {
	return Memory[V]{newUntypedMemory(size, lifetime)}
}

// Get returns the key's value, if it is there.
func (m Memory[V]) Get(key string) (value V, found bool) {
	stored, _ := m.values.GetIfPresent(key)
	value, found = stored.(V)
	return value, found
}

// Set stores a value.
func (m Memory[V]) Set(key string, value V) { m.values.Set(key, value) }

// SetIfAbsent stores a value unless the key has one, and returns the one that it has then.
func (m Memory[V]) SetIfAbsent(key string, value V) V {
	stored, _ := m.values.SetIfAbsent(key, value)
	return stored.(V)
}

// Delete drops a key.
func (m Memory[V]) Delete(key string) { m.values.Invalidate(key) }
