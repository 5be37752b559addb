package model

import "slices"

// DeptTree answers questions about the departments' shape.
type DeptTree struct {
	All      []Dept // in display order
	byID     map[int64]*Dept
	children map[int64][]int64
}

// NewDeptTree indexes the departments.
func NewDeptTree(all []Dept) *DeptTree {
	tree := &DeptTree{All: all, byID: make(map[int64]*Dept, len(all)), children: map[int64][]int64{}}
	for i, dept := range all {
		tree.byID[dept.ID] = &all[i]
		if dept.ParentID != nil {
			tree.children[*dept.ParentID] = append(tree.children[*dept.ParentID], dept.ID)
		}
	}
	return tree
}

// Get returns the department, or nil.
func (t *DeptTree) Get(id int64) *Dept { return t.byID[id] }

// Below returns the scope of these departments and all under them.
func (t *DeptTree) Below(roots ...int64) Scope {
	var found []int64
	seen := map[int64]bool{}
	for queue := append([]int64(nil), roots...); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; t.byID[id] != nil && !seen[id] {
			seen[id], found = true, append(found, id)
			queue = append(queue, t.children[id]...)
		}
	}
	return ScopeOfDepts(found...)
}

// Active tells whether the department and all above it are enabled.
func (t *DeptTree) Active(id int64) bool {
	dept := t.byID[id]
	return dept != nil && dept.Enabled && (dept.ParentID == nil || t.Active(*dept.ParentID))
}

// Depth is 1 for the root, 2 for a department under it, and so on.
func (t *DeptTree) Depth(id int64) (depth int) {
	for dept := t.byID[id]; dept != nil; dept = t.byID[*dept.ParentID] {
		if depth++; dept.ParentID == nil {
			break
		}
	}
	return depth
}

// Common returns the lowest department that all of these are in or under. One that is gone counts as the root.
func (t *DeptTree) Common(ids []int64) int64 {
	var line []int64 // from the lowest so far up to the root
	for i, id := range ids {
		above := []int64{id}
		for dept := t.byID[id]; dept != nil && dept.ParentID != nil; dept = t.byID[*dept.ParentID] {
			above = append(above, *dept.ParentID)
		}
		if i == 0 {
			line = above
		}
		line = slices.DeleteFunc(line, func(id int64) bool { return !slices.Contains(above, id) })
	}
	if len(line) == 0 {
		return RootDeptID
	}
	return line[0]
}

// Partial returns the departments of the scope that have one below them which it lacks.
func (t *DeptTree) Partial(scope Scope) (partial []int64) {
	var whole func(id int64) bool
	whole = func(id int64) bool {
		all := scope.Has(id)
		for _, child := range t.children[id] {
			all = whole(child) && all
		}
		if !all && scope.Has(id) {
			partial = append(partial, id)
		}
		return all
	}
	whole(RootDeptID)
	return partial
}

// RoleScope returns what the role reaches when a user of that department holds it.
func (t *DeptTree) RoleScope(role Role, userDept int64) Scope {
	switch role.DataScope {
	case DataScopeAll:
		return Scope{All: true}
	case DataScopeDept:
		return ScopeOfDepts(userDept)
	case DataScopeDeptAndBelow:
		return t.Below(userDept)
	default:
		return t.Below(role.DeptIDs...)
	}
}
