package journal

import "odograph/model"

// DeletedVehicles returns the ids of the vehicles that a KindVehicleChange entry deletes.
func (e *Entry) DeletedVehicles() (ids []int64) {
	var changes model.RegistryChanges
	if e.Decode(&changes) != nil {
		return nil
	}
	for _, change := range changes.Vehicles {
		if change.Deleted {
			ids = append(ids, change.ID)
		}
	}
	return ids
}
