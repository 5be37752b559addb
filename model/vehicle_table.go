package model

const vehiclePageSize = 1024

// ByVehicle holds a T for each vehicle id. Ids are handed out in order, so the values lie in pages:
// that takes no memory beside them, and a value never moves. Its zero value is empty.
type ByVehicle[T any] struct {
	pages  [][]T
	number map[int64][]T
}

// Find returns the vehicle's value, which is the zero T or nil if it was never set.
func (b *ByVehicle[T]) Find(id int64) *T {
	if page := b.number[id/vehiclePageSize]; page != nil {
		return &page[uint64(id)%vehiclePageSize]
	}
	return nil
}

// At is Find that makes room, and so never returns nil.
func (b *ByVehicle[T]) At(id int64) *T {
	if value := b.Find(id); value != nil {
		return value
	}
	if b.number == nil {
		b.number = map[int64][]T{}
	}
	page := make([]T, vehiclePageSize)
	b.pages, b.number[id/vehiclePageSize] = append(b.pages, page), page
	return b.Find(id)
}

// Pages returns all values, those never set too, in no order.
func (b *ByVehicle[T]) Pages() [][]T { return b.pages }
