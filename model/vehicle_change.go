package model

// TopicRegistry is the outbox topic whose payload is RegistryChanges as JSON.
const TopicRegistry = "registry"

// RegistryChanges is one journal message about vehicles and fleets. Messages
// arrive at least once and may arrive out of order, so each change carries the
// whole new state and a revision: apply it only if it is newer than what you hold.
type RegistryChanges struct {
	// Version is the registry's, which rises with each transaction that changes it.
	Version  int64           `json:"version"`
	Fleets   []FleetChange   `json:"fleets,omitempty"`
	Vehicles []VehicleChange `json:"vehicles,omitempty"`
}

// VehicleChange is a vehicle as it stands after it was created, edited or deleted.
// Revision 1 is its creation.
type VehicleChange struct {
	ID             int64  `json:"id"`
	VIN            string `json:"vin"`
	Plate          string `json:"plate,omitempty"`
	Revision       int64  `json:"rev"`
	SecretRevision int64  `json:"secretRev"`
	DeptID         int64  `json:"deptId"`
	FleetID        int64  `json:"fleetId,omitempty"`
	Enabled        bool   `json:"enabled"`
	Deleted        bool   `json:"deleted,omitempty"`
}

// FleetChange is a fleet as it stands after it was created, edited or deleted.
// Only an empty fleet can be deleted.
type FleetChange struct {
	ID                   int64  `json:"id"`
	Revision             int64  `json:"rev"`
	Name                 string `json:"name"`
	DeptID               int64  `json:"deptId"`
	OnlineTimeoutSeconds int    `json:"onlineTimeoutSeconds,omitempty"`
	Deleted              bool   `json:"deleted,omitempty"`
}

// Change describes v as it now stands.
func (v Vehicle) Change() VehicleChange {
	return VehicleChange{
		ID: v.ID, VIN: v.VIN, Plate: v.Plate, Revision: v.Revision, SecretRevision: v.SecretRevision,
		DeptID: v.DeptID, FleetID: v.FleetID, Enabled: v.Enabled,
	}
}

// Change describes f as it now stands.
func (f Fleet) Change() FleetChange {
	return FleetChange{
		ID: f.ID, Revision: f.Revision, Name: f.Name, DeptID: f.DeptID,
		OnlineTimeoutSeconds: f.OnlineTimeoutSeconds,
	}
}

// NewerThan reports whether c comes after the given revision of a vehicle with
// the same VIN. A VIN that is deleted and registered again gets a higher id.
func (c VehicleChange) NewerThan(id, revision int64) bool {
	return c.ID > id || c.ID == id && c.Revision > revision
}

// Revokes reports whether c ends a connection that signed in with the given
// id and revision of the same VIN.
func (c VehicleChange) Revokes(id, revision int64) bool {
	return c.NewerThan(id, revision) &&
		(c.ID != id || c.Deleted || !c.Enabled || c.SecretRevision > revision)
}
