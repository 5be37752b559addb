package model

import (
	"context"
	"encoding/binary"
	"slices"
)

// Scope is the set of departments whose records a caller may reach. The zero Scope holds nothing.
type Scope struct {
	All   bool
	Depts []int64 // sorted, without repeats, descendants included; unused when All is set
	key   string
}

// ScopeOfDepts returns the scope that holds exactly these departments.
func ScopeOfDepts(depts ...int64) Scope {
	sorted := slices.Compact(slices.Sorted(slices.Values(depts)))
	var key []byte
	for _, id := range sorted {
		key = binary.AppendVarint(append(key, ','), id)
	}
	return Scope{Depts: sorted, key: string(key)}
}

// Has tells whether the department is in the scope.
func (s Scope) Has(dept int64) bool {
	if s.All {
		return true
	}
	_, found := slices.BinarySearch(s.Depts, dept)
	return found
}

// Covers tells whether all of other lies in the scope.
func (s Scope) Covers(other Scope) bool {
	return s.All || !other.All && !slices.ContainsFunc(other.Depts, func(dept int64) bool { return !s.Has(dept) })
}

// Union returns the departments of both scopes.
func (s Scope) Union(other Scope) Scope {
	switch {
	case s.Covers(other):
		return s
	case other.Covers(s):
		return other
	}
	return ScopeOfDepts(slices.Concat(s.Depts, other.Depts)...)
}

// Within returns the departments that are in both scopes.
func (s Scope) Within(other Scope) Scope {
	if s.All {
		return other
	}
	return ScopeOfDepts(slices.DeleteFunc(slices.Clone(s.Depts), func(dept int64) bool { return !other.Has(dept) })...)
}

// Key is equal for equal scopes, so that callers who see the same can share work. It is not text.
func (s Scope) Key() string {
	if s.All {
		return "all"
	}
	return s.key
}

// Caller is who makes a request, with the rights that they hold now. It is shared and never changed.
type Caller struct {
	UserID   int64
	Username string
	DeptID   int64
	Level    int    // of the strongest role; smaller is stronger
	LoginID  string // set for a login
	TokenID  int64  // set for an API token
	// Grants holds, for each permission, the united scopes of the roles that grant it.
	Grants map[string]Scope
	// Me is the reply of /auth/me, encoded once.
	Me []byte

	system bool
}

// Can tells whether the caller has the permission, in any scope.
func (c *Caller) Can(permission string) bool {
	_, granted := c.Grants[permission]
	return granted || c.system
}

// Scope returns where the caller has the permission: nowhere if they lack it.
func (c *Caller) Scope(permission string) Scope {
	if c.system {
		return Scope{All: true}
	}
	return c.Grants[permission]
}

// Request is what is known of the request that a context belongs to.
type Request struct {
	ID        string
	Address   string // the client's, past any trusted proxy
	UserAgent string
	Language  Language
	Caller    *Caller // never nil; without a user or rights for an anonymous request
	Changes   []Change
	Failure   *Error // what the request was answered with, if it failed
}

type requestKey struct{}

// WithRequest returns a context that belongs to the request.
func WithRequest(ctx context.Context, request *Request) context.Context {
	return context.WithValue(ctx, requestKey{}, request)
}

// RequestOf returns the context's request. A context without one gets a caller who may do nothing.
func RequestOf(ctx context.Context) *Request {
	if request, ok := ctx.Value(requestKey{}).(*Request); ok {
		return request
	}
	return &Request{Caller: &Caller{}}
}

// CallerOf returns who the context acts for.
func CallerOf(ctx context.Context) *Caller { return RequestOf(ctx).Caller }

// ScopeOf returns where the context's caller has the permission.
func ScopeOf(ctx context.Context, permission string) Scope { return CallerOf(ctx).Scope(permission) }

// AsSystem returns a context for the product's own work, such as a job, with every right.
func AsSystem(ctx context.Context) context.Context {
	return WithRequest(ctx, &Request{Caller: &Caller{Username: "system", DeptID: RootDeptID, system: true}})
}
