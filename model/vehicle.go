package model

import "time"

// Vehicle is a registered vehicle. Its ID is never reused, so history and
// alarms that hang on it cannot pass to a later vehicle with the same VIN.
type Vehicle struct {
	ID      int64  `json:"id" gorm:"autoIncrement:false"`
	VIN     string `json:"vin" gorm:"column:vin"`
	DeptID  int64  `json:"deptId"`
	FleetID int64  `json:"fleetId,omitempty"` // 0: in no fleet
	Enabled bool   `json:"enabled"`

	Plate              string     `json:"plate"`
	Model              string     `json:"model"`
	OwnerName          string     `json:"ownerName"`
	OwnerPhone         string     `json:"ownerPhone"`
	DeviceSN           string     `json:"deviceSn" gorm:"column:device_sn"`
	ICCID              string     `json:"iccid" gorm:"column:iccid"`
	Plan               string     `json:"plan"`
	PlanExpiresAt      *time.Time `json:"planExpiresAt,omitempty"`
	InsuranceExpiresAt *time.Time `json:"insuranceExpiresAt,omitempty"`
	// Labels are also kept in the table vehicle_labels, for filtering.
	Labels map[string]string `json:"labels" gorm:"serializer:json"`

	SecretHash string `json:"-"`
	// Revision starts at 1 and rises with every change.
	Revision int64 `json:"-"`
	// SecretRevision is the Revision that set the present secret.
	SecretRevision int64 `json:"-"`
	// Version is the registry's version at the last change.
	Version   int64     `json:"-"`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// Fleet is a named group of vehicles. Its ID is never reused.
type Fleet struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	DeptID      int64  `json:"deptId"`
	Description string `json:"description"`
	// OnlineTimeoutSeconds replaces telemetry.online_timeout for its vehicles, unless 0.
	OnlineTimeoutSeconds int       `json:"onlineTimeoutSeconds"`
	Revision             int64     `json:"-"`
	CreatedAt            time.Time `json:"createdAt"`
	UpdatedAt            time.Time `json:"updatedAt"`
}

// Profile is what a request or a sign-in needs to know of a vehicle. It is
// cached as JSON and holds the secret's hash, so it is never part of a reply.
type Profile struct {
	ID            int64      `json:"id"`
	VIN           string     `json:"vin" gorm:"column:vin"`
	DeptID        int64      `json:"deptId"`
	FleetID       int64      `json:"fleetId,omitempty"`
	Enabled       bool       `json:"enabled"`
	SecretHash    string     `json:"secretHash"`
	Plate         string     `json:"plate,omitempty"`
	Model         string     `json:"model,omitempty"`
	OwnerName     string     `json:"ownerName,omitempty"`
	DeviceSN      string     `json:"deviceSn,omitempty" gorm:"column:device_sn"`
	Plan          string     `json:"plan,omitempty"`
	PlanExpiresAt *time.Time `json:"planExpiresAt,omitempty"`
	Revision      int64      `json:"revision"`
}

// PlanEnded reports whether the vehicle has a plan end that lies at or before now.
func (p Profile) PlanEnded(now time.Time) bool {
	return p.PlanExpiresAt != nil && !p.PlanExpiresAt.After(now)
}
