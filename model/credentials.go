package model

import "time"

// Login is one signed-in browser or script. Its row is the record; Redis holds the idle timer.
type Login struct {
	ID         string    `json:"id"`
	UserID     int64     `json:"userId"`
	Address    string    `json:"address"`
	Browser    string    `json:"browser"`
	CreatedAt  time.Time `json:"createdAt"`
	LastSeenAt time.Time `json:"lastSeenAt" doc:"Written every tenth of the idle timeout."`
	ExpiresAt  time.Time `json:"expiresAt"`
	// Ended is the code of the reason why it was revoked, kept so that its browser can be told.
	Ended string `json:"-"`
}

// Token is an API token. It has those of its permissions that its owner has now, in the owner's scope.
type Token struct {
	ID          int64      `json:"id"`
	UserID      int64      `json:"userId"`
	Username    string     `json:"username" gorm:"->"`
	Name        string     `json:"name"`
	Hash        string     `json:"-"`
	Permissions []string   `json:"permissions" gorm:"serializer:json"`
	DeptID      *int64     `json:"deptId" doc:"If set, the token reaches only this department and those below it."`
	IssuerID    *int64     `json:"issuerId" doc:"The token that issued this one, which stops and is revoked with it."`
	CreatedAt   time.Time  `json:"createdAt"`
	ExpiresAt   *time.Time `json:"expiresAt"`
	LastUsedAt  *time.Time `json:"lastUsedAt"`
}
