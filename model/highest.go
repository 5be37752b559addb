package model

// Raise stores a number in an atomic integer, unless that holds a higher one.
func Raise[T int64 | uint64](highest interface {
	Load() T
	CompareAndSwap(old, next T) bool
}, to T) {
	for held := highest.Load(); held < to && !highest.CompareAndSwap(held, to); held = highest.Load() {
	}
}
