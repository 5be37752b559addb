package model

import "time"

// Change is what an operation did to one record.
type Change struct {
	Object string        `json:"object" doc:"The kind of record and its name."`
	Fields []FieldChange `json:"fields"`
	Depts  []int64       `json:"-"` // the record's, before and after; none if it names no department
}

// FieldChange is one field before and after. A secret's values are left out.
type FieldChange struct {
	Name   string `json:"name"`
	Before any    `json:"before,omitempty"`
	After  any    `json:"after,omitempty"`
}

// OperationLog records a write or a download, refused ones too.
type OperationLog struct {
	ID          int64     `json:"id"`
	CreatedAt   time.Time `json:"createdAt"`
	RequestID   string    `json:"requestId"`
	UserID      int64     `json:"userId"`
	Username    string    `json:"username"`
	DeptID      int64     `json:"deptId" doc:"The lowest department that holds both the user and all that the row may tell of."`
	WholeBranch bool      `json:"-"` // it also tells of departments below that one
	TokenID     int64     `json:"tokenId,omitempty"`
	Address     string    `json:"address"`
	Operation   string    `json:"operation"`
	Method      string    `json:"method"`
	Path        string    `json:"path"`
	Status      int       `json:"status"`
	Code        string    `json:"code,omitempty" doc:"The problem's code, if it failed."`
	DurationMs  int64     `json:"durationMs"`
	Object      string    `json:"object" doc:"The first record that it changed."`
	Changes     []Change  `json:"changes,omitempty" gorm:"serializer:json"`
}

// LoginLog records an attempt to sign in.
type LoginLog struct {
	ID        int64     `json:"id"`
	CreatedAt time.Time `json:"createdAt"`
	UserID    int64     `json:"userId" doc:"0 if no user has the name."`
	Username  string    `json:"username"`
	DeptID    int64     `json:"deptId"`
	Address   string    `json:"address"`
	Network   string    `json:"-"` // what limits count by: see Network
	Browser   string    `json:"browser"`
	Method    string    `json:"method" enum:"password,sms,shell" doc:"shell is odograph login."`
	Succeeded bool      `json:"succeeded"`
	Code      string    `json:"code,omitempty" doc:"The problem's code, if it failed."`
}

// ErrorLog records a request that failed through the server's fault.
type ErrorLog struct {
	ID        int64     `json:"id"`
	CreatedAt time.Time `json:"createdAt"`
	RequestID string    `json:"requestId"`
	Node      string    `json:"node"`
	Username  string    `json:"username"`
	DeptID    int64     `json:"deptId"`
	Address   string    `json:"address"`
	Method    string    `json:"method"`
	Path      string    `json:"path"`
	Message   string    `json:"message"`
}

// LogPeriod narrows a list to what was created in a span of time.
type LogPeriod struct {
	From time.Time `query:"from"`
	To   time.Time `query:"to" doc:"Exclusive."`
}
