package model

import (
	"regexp"
	"slices"
)

var (
	permissionName       = regexp.MustCompile(`^[a-z][a-zA-Z]*:[a-z][a-zA-Z]*$`)
	errUnknownPermission = Invalid("unknown_permission", "there is no permission %q; GET /permissions lists them", "不存在权限 %q")
)

// Permissions is every permission that the product knows. It is filled at start and then only read.
type Permissions struct{ names []string }

// Declare adds permissions. Registering an operation declares its own, so this is for those that only a service checks.
func (p *Permissions) Declare(names ...string) {
	for _, name := range names {
		if !permissionName.MatchString(name) {
			panic("a permission is named noun:verb, not " + name)
		}
		if at, known := slices.BinarySearch(p.names, name); !known {
			p.names = slices.Insert(p.names, at, name)
		}
	}
}

// All returns the names in order.
func (p *Permissions) All() []string { return p.names }

// Check refuses the first name that is not a permission.
func (p *Permissions) Check(names []string) error {
	for _, name := range names {
		if _, known := slices.BinarySearch(p.names, name); !known {
			return errUnknownPermission.With(Clip(name, 64)).At("permissions")
		}
	}
	return nil
}
