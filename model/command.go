package model

import (
	"encoding/json"
	"time"
)

// TopicCommand is the outbox topic that tells all nodes which vehicles have new commands.
const TopicCommand = "command"

// CommandStatus only ever moves forward: queued, sent, delivered, and then one of the others.
type CommandStatus string

// The statuses of a command.
const (
	CommandQueued    CommandStatus = "queued"
	CommandSent      CommandStatus = "sent"
	CommandDelivered CommandStatus = "delivered"
	CommandSucceeded CommandStatus = "succeeded"
	CommandFailed    CommandStatus = "failed"
	CommandExpired   CommandStatus = "expired" // never sent
	CommandTimeout   CommandStatus = "timeout" // sent, and no result in time
	CommandCancelled CommandStatus = "cancelled"
	CommandRefused   CommandStatus = "refused" // never accepted
)

// Open tells whether the status can still change.
func (s CommandStatus) Open() bool {
	return s == CommandQueued || s == CommandSent || s == CommandDelivered
}

// CommandParams keep their values as they were sent, long numbers too.
type CommandParams map[string]json.RawMessage

// Command is one order to one vehicle, and all that became of it.
type Command struct {
	ID          int64         `json:"id"`
	VIN         string        `json:"vin" gorm:"column:vin"`
	Type        string        `json:"type"`
	Params      CommandParams `json:"params" gorm:"serializer:json"`
	Status      CommandStatus `json:"status" enum:"queued,sent,delivered,succeeded,failed,expired,timeout,cancelled,refused"`
	Reason      string        `json:"reason,omitempty" doc:"Why it was refused: the code of the error."`
	Sender      string        `json:"sender"`
	CreatedAt   time.Time     `json:"createdAt"`
	ExpiresAt   time.Time     `json:"expiresAt"`
	SentAt      *time.Time    `json:"sentAt,omitempty"`
	DeliveredAt *time.Time    `json:"deliveredAt,omitempty"`
	EndedAt     *time.Time    `json:"endedAt,omitempty" doc:"When it took its last status."`
	ResultAt    *time.Time    `json:"resultAt,omitempty"`
	OK          *bool         `json:"ok,omitempty" gorm:"column:ok" doc:"What the vehicle answered."`
	Message     string        `json:"message,omitempty"`
	Late        bool          `json:"late" doc:"The result came after the deadline; the status stays timeout."`
	Batch       string        `json:"batch,omitempty" doc:"Shared by the commands of one send to a fleet."`
	SenderID    int64         `json:"senderId"`
	VehicleID   int64         `json:"vehicleId"`
	DeptID      int64         `json:"deptId" doc:"The vehicle's department at the time."`
}
