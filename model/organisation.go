package model

import (
	"strings"
	"time"
)

// Rows that every installation starts with.
const (
	RootDeptID  = 1
	AdminRoleID = 1 // holds every permission, whatever its row lists
)

// ErrNoDept refuses a department in a request's body, whether it is missing or outside the caller's scope.
var ErrNoDept = Invalid("dept_not_found", "there is no department %d", "部门 %d 不存在")

// Dept is a department.
type Dept struct {
	ID        int64     `json:"id"`
	ParentID  *int64    `json:"parentId"`
	Name      string    `json:"name"`
	Sort      int       `json:"sort"`
	Enabled   bool      `json:"enabled" doc:"The users of a disabled department, and of those below it, cannot sign in."`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// User is a person who signs in, or a service user, who only owns API tokens.
type User struct {
	ID           int64      `json:"id"`
	Username     string     `json:"username"`
	Nickname     string     `json:"nickname"`
	PasswordHash string     `json:"-"`
	DeptID       int64      `json:"deptId"`
	Phone        *string    `json:"phone"`
	Email        string     `json:"email"`
	Service      bool       `json:"service"`
	Enabled      bool       `json:"enabled"`
	CreatedAt    time.Time  `json:"createdAt"`
	UpdatedAt    time.Time  `json:"updatedAt"`
	RoleIDs      []int64    `json:"roleIds" gorm:"-"`
	PostIDs      []int64    `json:"postIds" gorm:"-"`
	AvatarAt     *time.Time `json:"avatarAt" export:"-" doc:"When the avatar was set; null without one."`
	// UnlockedAt is when a lock was last lifted. Failed sign-ins before it do not count.
	UnlockedAt *time.Time `json:"-"`
}

// NormalUsername is the one spelling that a user name is stored, found and limited under.
func NormalUsername(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// UserRole gives a user a role.
type UserRole struct {
	UserID int64
	RoleID int64
}

// Post is a job title. It grants nothing.
type Post struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	Sort      int       `json:"sort"`
	Enabled   bool      `json:"enabled" doc:"A disabled post cannot be given to more users."`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// UserPost gives a user a post.
type UserPost struct {
	UserID int64
	PostID int64
}

// The data scopes of a role.
const (
	DataScopeAll          = "all"
	DataScopeDept         = "dept"
	DataScopeDeptAndBelow = "deptAndBelow"
	DataScopeCustom       = "custom"
)

// Role grants permissions within a data scope.
type Role struct {
	ID          int64     `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Level       int       `json:"level" doc:"Smaller is stronger; equals may manage each other."`
	Permissions []string  `json:"permissions" gorm:"serializer:json"`
	DataScope   string    `json:"dataScope" enum:"all,dept,deptAndBelow,custom"`
	DeptIDs     []int64   `json:"deptIds" gorm:"column:dept_ids;serializer:json"`
	Enabled     bool      `json:"enabled"`
	CreatedAt   time.Time `json:"createdAt"`
	UpdatedAt   time.Time `json:"updatedAt"`
}

// FollowsUser tells whether the role's scope depends on the department of the user who holds it.
func (r Role) FollowsUser() bool {
	return r.DataScope == DataScopeDept || r.DataScope == DataScopeDeptAndBelow
}

// Menu is an entry of the console's navigation: a page if it has a path, else a group.
type Menu struct {
	ID         int64  `json:"id"`
	ParentID   *int64 `json:"parentId"`
	Title      string `json:"title"`
	TitleZh    string `json:"titleZh"`
	Path       string `json:"path"`
	Icon       string `json:"icon"`
	Permission string `json:"permission" doc:"Only those who have it see the entry; empty: everyone."`
	Sort       int    `json:"sort"`
	Enabled    bool   `json:"enabled"`
	Children   []Menu `json:"children,omitempty" gorm:"-" export:"-"`
}

// MenuTree nests the entries under a parent (0 for the top). Keep sees each one with the children that it kept.
func MenuTree(all []Menu, parent int64, keep func(Menu) bool) []Menu {
	tree := []Menu{}
	for _, menu := range all {
		if menu.ParentID == nil && parent == 0 || menu.ParentID != nil && *menu.ParentID == parent {
			if menu.Children = MenuTree(all, menu.ID, keep); keep(menu) {
				tree = append(tree, menu)
			}
		}
	}
	return tree
}
