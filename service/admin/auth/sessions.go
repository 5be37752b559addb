package auth

import (
	"context"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

var errNoSession = model.NotFound("session_not_found", "there is no such login, or it has ended", "该登录不存在或已结束")

// Session is a line of the online list.
type Session struct {
	model.Login
	Username string `json:"username"`
	Nickname string `json:"nickname"`
	DeptID   int64  `json:"deptId"`
	DeptName string `json:"deptName"`
	Current  bool   `json:"current" export:"-" doc:"It is the caller's own login."`
}

// TableName tells GORM where sessions are read from.
func (Session) TableName() string { return "logins" }

// SessionQuery filters the online list.
type SessionQuery struct {
	model.ListQuery
	UserID int64 `query:"userId"`
}

// Sessions lists the logins of the users in the caller's scope.
func (s *Service) Sessions(ctx context.Context, q SessionQuery) (model.Page[Session], error) {
	return s.sessions(ctx, q, model.ScopeOf(ctx, "session:list"))
}

// OwnSessions lists the caller's logins.
func (s *Service) OwnSessions(ctx context.Context, q model.ListQuery) (model.Page[Session], error) {
	return s.sessions(ctx, SessionQuery{q, model.CallerOf(ctx).UserID}, model.Scope{All: true})
}

func (s *Service) sessions(ctx context.Context, q SessionQuery, scope model.Scope) (model.Page[Session], error) {
	query := s.Online(s.db.Query(ctx)).Select("logins.*, users.username, users.nickname, users.dept_id, depts.name AS dept_name").
		Joins("JOIN users ON users.id = logins.user_id JOIN depts ON depts.id = users.dept_id")
	query = store.Filter(store.InScope(query, "users.dept_id", scope), "logins.user_id = ?", q.UserID)
	page, err := store.List[Session](query, q.ListQuery, store.Listing{
		ID: "logins.id", Search: []string{"users.username", "users.nickname", "logins.address"}, Default: "-createdAt",
		Sorts: map[string]string{"username": "users.username", "createdAt": "logins.created_at", "lastSeenAt": "logins.last_seen_at"},
	})
	for i := range page.Items {
		page.Items[i].Current = page.Items[i].ID == model.CallerOf(ctx).LoginID
	}
	return page, err
}

// Kick ends one login.
func (s *Service) Kick(ctx context.Context, id string) error {
	var login model.Login
	if err := s.Online(s.db.Query(ctx)).Where("id = ?", id).Take(&login).Error; err != nil {
		return store.Found(err, errNoSession)
	}
	err := s.kick(ctx, login.UserID, "id = ?", login.ID)
	if model.IsNotFound(err) {
		return errNoSession
	}
	return err
}

// KickUser ends all of a user's logins.
func (s *Service) KickUser(ctx context.Context, userID int64) error {
	return s.kick(ctx, userID, "user_id = ?", userID)
}

func (s *Service) kick(ctx context.Context, userID int64, condition string, value any) error {
	return s.Change(ctx, func(tx *store.Tx, a *Authority) error {
		user, err := a.ManagedUser(tx, "session:del", userID)
		if err != nil {
			return err
		}
		audit.Record(ctx, "user "+user.Username, nil, nil)
		return EndLogins(tx, Kicked, condition, value)
	})
}

// EndOwnSession ends one of the caller's logins.
func (s *Service) EndOwnSession(ctx context.Context, id string) error {
	return s.db.Change(ctx, func(tx *store.Tx) error {
		if err := s.Online(tx.DB).Where("id = ? AND user_id = ?", id, model.CallerOf(ctx).UserID).Take(&model.Login{}).Error; err != nil {
			return store.Found(err, errNoSession)
		}
		return EndLogins(tx, SignedOut, "id = ?", id)
	})
}
