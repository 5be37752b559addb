package apitest

import (
	"crypto/rand"
	"fmt"
	"strings"
)

// UserPassword is the password of the users that these helpers make.
const UserPassword = "battery-staple-2027"

// User is a user who is signed in.
type User struct {
	*Client
	ID     int64
	Name   string
	DeptID int64
	RoleID int64 // the first of their roles
}

// Path is where the user is in the API.
func (u User) Path() string { return fmt.Sprint("/users/", u.ID) }

// NewDept creates a department, under the top one unless a parent is given, and returns its id.
func (s *Server) NewDept(name string, parent ...int64) int64 {
	s.t.Helper()
	body := Object{"name": name}
	if len(parent) > 0 {
		body["parentId"] = parent[0]
	}
	return s.Admin.Post("/depts", body).ID()
}

// NewRole creates a role with a data scope such as "deptAndBelow", and returns its id.
func (s *Server) NewRole(level int, dataScope string, permissions ...string) int64 {
	s.t.Helper()
	return s.Admin.Post("/roles", Object{
		"name": uniqueName("role"), "level": level, "dataScope": dataScope, "permissions": append([]string{}, permissions...),
	}).ID()
}

// NewUser creates a user and signs them in.
func (s *Server) NewUser(name string, dept int64, roles ...int64) User {
	s.t.Helper()
	created := s.Admin.Post("/users", Object{"username": name, "password": UserPassword, "deptId": dept, "roleIds": append([]int64{}, roles...)})
	user := User{Client: s.SignIn(name, UserPassword), ID: created.ID(), Name: name, DeptID: dept}
	if len(roles) > 0 {
		user.RoleID = roles[0]
	}
	return user
}

// UserIn returns a new user of level 5 who has the permissions in that department and below it.
func (s *Server) UserIn(dept int64, permissions ...string) User {
	s.t.Helper()
	return s.NewUser(uniqueName("user"), dept, s.NewRole(5, "deptAndBelow", permissions...))
}

// ScopedUser is UserIn for a new, empty department.
func (s *Server) ScopedUser(permissions ...string) User {
	s.t.Helper()
	return s.UserIn(s.NewDept(uniqueName("dept")), permissions...)
}

func uniqueName(kind string) string { return kind + "-" + strings.ToLower(rand.Text()[:8]) }
