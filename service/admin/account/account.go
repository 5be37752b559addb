// Package account owns what users do for themselves: the personal page, and signing in or resetting
// a password with a code. It promises that a code works once, for one purpose, and that a caller who
// is not signed in cannot tell from a reply, its timing or a limit whether a phone has an account.
package account

import (
	"context"
	"log/slog"
	"strings"

	"odograph/cache"
	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/notify"
	"odograph/service/store"
)

var errCurrentPassword = model.Invalid("wrong_password", "this is not your current password", "当前密码错误").At("currentPassword")

// Service acts on the caller's own account.
type Service struct {
	db       *store.DB
	cache    *cache.Client
	auth     *auth.Service
	notify   *notify.Sender
	cfg      model.SMSConfig
	clock    model.Clock
	log      *slog.Logger
	key      []byte           // hashes codes
	outgoing chan waitingCode // what Deliver has yet to send
	decoding chan struct{}    // one avatar at a time, which bounds their memory
}

// New makes the service. Run Deliver beside it.
func New(ctx context.Context, db *store.DB, caches *cache.Client, logins *auth.Service, sender *notify.Sender, cfg model.SMSConfig, clock model.Clock, log *slog.Logger) (*Service, error) {
	key, err := db.Key(ctx, "codes")
	return &Service{
		db: db, cache: caches, auth: logins, notify: sender, cfg: cfg, clock: clock, log: log, key: key,
		outgoing: make(chan waitingCode, maxWaitingSMS), decoding: make(chan struct{}, 1),
	}, err
}

// ProfilePatch is what users may change without proof.
type ProfilePatch struct {
	Nickname *string `json:"nickname,omitempty" maxLength:"64"`
}

// PasswordChange replaces the caller's password.
type PasswordChange struct {
	CurrentPassword string `json:"currentPassword" maxLength:"128"`
	Password        string `json:"password" doc:"The new one: 8 to 128 characters."`
}

// UpdateProfile changes the caller's profile.
func (s *Service) UpdateProfile(ctx context.Context, in ProfilePatch) error {
	return s.change(ctx, model.CallerOf(ctx).UserID, func(_ *store.Tx, user *model.User) error {
		model.Apply(user, in)
		user.Nickname = strings.TrimSpace(user.Nickname)
		return nil
	})
}

// ChangePassword sets the caller's password and ends their other logins.
func (s *Service) ChangePassword(ctx context.Context, in PasswordChange) error {
	proved, err := s.checkPassword(ctx, in.CurrentPassword)
	if err != nil {
		return err
	}
	return s.setPassword(ctx, proved, in.Password)
}

// setPassword gives way to a reset that came after the user proved who they are.
func (s *Service) setPassword(ctx context.Context, proved model.User, password string) error {
	hash, err := s.auth.HashPassword(ctx, password)
	if err != nil {
		return err
	}
	return s.change(ctx, proved.ID, func(tx *store.Tx, user *model.User) error {
		if user.PasswordHash != proved.PasswordHash {
			return auth.PasswordChanged
		}
		user.PasswordHash, user.UnlockedAt = hash, new(tx.NowFunc())
		return auth.SetPassword(ctx, tx, user.ID, hash)
	})
}

// checkPassword counts against the limits of signing in, so that an unattended browser cannot be used to guess.
func (s *Service) checkPassword(ctx context.Context, password string) (model.User, error) {
	user, err := s.auth.CheckPassword(ctx, model.CallerOf(ctx).Username, password)
	if err != nil && model.ErrorOf(err).Kind == model.KindUnauthorized {
		return user, errCurrentPassword
	}
	return user, err
}

// change edits a user's row and logs the difference.
func (s *Service) change(ctx context.Context, id int64, edit func(*store.Tx, *model.User) error) error {
	return s.db.Change(ctx, func(tx *store.Tx) error {
		before, err := auth.ReadUser(tx.DB, id)
		if err != nil {
			return err
		}
		user := before
		if err := edit(tx, &user); err != nil {
			return err
		}
		auth.RecordUser(ctx, before, user)
		return store.Unique(tx.Rewrite(&user), auth.ErrPhoneTaken)
	})
}

// Operations lists the caller's own rows of the operation log.
func (s *Service) Operations(ctx context.Context, q model.ListQuery) (model.Page[model.OperationLog], error) {
	return ownRows[model.OperationLog](ctx, s.db, q, "operation", "object")
}

// SignIns lists the attempts to sign in as the caller.
func (s *Service) SignIns(ctx context.Context, q model.ListQuery) (model.Page[model.LoginLog], error) {
	return ownRows[model.LoginLog](ctx, s.db, q, "address", "browser")
}

func ownRows[T any](ctx context.Context, db *store.DB, q model.ListQuery, search ...string) (model.Page[T], error) {
	query := db.Query(ctx).Where("user_id = ?", model.CallerOf(ctx).UserID)
	return store.List[T](query, q, store.Listing{Search: search, Sorts: map[string]string{"createdAt": "id"}})
}
