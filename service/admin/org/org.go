// Package org owns the organisation: departments, posts, roles, users and the console's menus.
// It promises that no change gives anyone a permission, a level or a department that its caller
// lacks, and that an administrator who can sign in always remains.
package org

import (
	"slices"
	"strings"

	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/store"
)

var (
	errBlank     = model.Invalid("blank", "this cannot be blank", "不能为空")
	errNameTaken = model.Conflict("name_taken", "the name %q is taken", "名称 %q 已存在").At("name")
	errCycle     = model.Invalid("cycle", "%q cannot be put under itself or under anything below it", "不能把 %q 移到自身或其下级之下").At("parentId")
	errTooDeep   = model.Invalid("too_deep", "the tree has at most %d levels", "最多只能有 %d 级").At("parentId")
)

// Service reads and changes the organisation.
type Service struct {
	db          *store.DB
	auth        *auth.Service
	permissions *model.Permissions
	region      string // of phone numbers written without a country
}

// New makes the service.
func New(db *store.DB, logins *auth.Service, permissions *model.Permissions, region string) *Service {
	return &Service{db: db, auth: logins, permissions: permissions, region: region}
}

// trimName takes the spaces from around a name, which must leave something.
func trimName(name *string, field string) error {
	if *name = strings.TrimSpace(*name); *name == "" {
		return errBlank.At(field)
	}
	return nil
}

// asSet returns the values in order, without repeats, and never nil.
func asSet[T int64 | string](values []T) []T {
	return append([]T{}, slices.Compact(slices.Sorted(slices.Values(values)))...)
}

// save creates a row that has no id yet, or else rewrites it.
func save(tx *store.Tx, id int64, row any) error {
	if id == 0 {
		return tx.Create(row).Error
	}
	return tx.Rewrite(row)
}

// holding is a role as the users of one department hold it.
type holding struct{ RoleID, DeptID int64 }

// holdings returns where a role is held, or where each is if roleID is 0.
func holdings(tx *store.Tx, roleID int64) (held []holding, err error) {
	query := tx.Table("user_roles").Joins("JOIN users ON users.id = user_roles.user_id").Distinct("role_id", "dept_id")
	err = store.Filter(query, "role_id = ?", roleID).Scan(&held).Error
	return held, err
}
