package org

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/sheet"
	"odograph/service/store"
)

var (
	errDeptName  = model.Invalid("dept_not_found", "there is no department %q", "部门 %q 不存在").At("dept")
	errDeptTwice = model.Invalid("ambiguous_dept", "several departments are called %q; write Parent/%[1]s, or add the column deptId", "有多个部门名为 %q，请写成“上级/%[1]s”或增加 deptId 列").At("dept")
	errDeptClash = model.Invalid("dept_mismatch", "the department %s is not called %q; clear one of the two cells", "部门 %s 的名称不是 %q，请清空其中一列").At("dept")
)

var userColumns = []sheet.Column{
	{Name: "username", Aliases: []string{"user", "用户名", "账号"}, Required: true},
	{Name: "nickname", Aliases: []string{"name", "昵称", "姓名"}},
	{Name: "password", Aliases: []string{"密码"}},
	{Name: "dept", Aliases: []string{"department", "部门"}},
	{Name: "deptId", Aliases: []string{"部门编号"}},
	{Name: "roles", Aliases: []string{"role", "角色"}},
	{Name: "posts", Aliases: []string{"post", "岗位"}},
	{Name: "phone", Aliases: []string{"mobile", "手机号", "手机", "电话"}},
	{Name: "email", Aliases: []string{"mail", "邮箱"}},
	{Name: "enabled", Aliases: []string{"status", "启用", "状态"}},
	{Name: "service", Aliases: []string{"服务用户"}},
}

// columnOf returns the column that fills a field of the API.
func columnOf(field string) string {
	return cmp.Or(map[string]string{"roleIds": "roles", "postIds": "posts"}[field], field)
}

// names finds what the rows of a file refer to. Its keys come from nameKey.
type names struct {
	users        map[string]model.User
	roles, posts map[string]int64
	depts        map[string][]int64 // by name, and by parent/name
	seen         map[string]int     // the row of each user name so far
}

// nameKey ignores case and the kind of white space: a pasted name often has a no-break space.
func nameKey(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

func readNames(tx *store.Tx, a *auth.Authority, rows []sheet.Row) (*names, error) {
	n := &names{users: map[string]model.User{}, roles: map[string]int64{}, posts: map[string]int64{}, depts: map[string][]int64{}, seen: map[string]int{}}
	for _, role := range a.Roles {
		n.roles[nameKey(role.Name)] = role.ID
	}
	for _, dept := range a.Depts.All {
		spellings := []string{dept.Name}
		if dept.ParentID != nil {
			spellings = append(spellings, a.Depts.Get(*dept.ParentID).Name+"/"+dept.Name)
		}
		for _, name := range spellings {
			n.depts[nameKey(name)] = append(n.depts[nameKey(name)], dept.ID)
		}
	}
	var posts []model.Post
	if err := tx.Find(&posts).Error; err != nil {
		return nil, err
	}
	for _, post := range posts {
		n.posts[nameKey(post.Name)] = post.ID
	}
	usernames := make([]string, len(rows))
	for i, row := range rows {
		usernames[i] = model.NormalUsername(row.Text("username"))
	}
	var stored []model.User
	if err := tx.Where("username IN ?", usernames).Find(&stored).Error; err != nil {
		return nil, err
	}
	users, err := named(tx.DB, a.Depts, stored)
	for _, user := range users {
		n.users[user.Username] = user.User
	}
	return n, err
}

// fill sets the fields whose cells are not blank.
func (n *names) fill(user *model.User, row sheet.Row, a *auth.Authority, permission string) error {
	if row.Err != nil {
		return row.Err
	}
	user.Nickname, user.Email = cmp.Or(row.Text("nickname"), user.Nickname), cmp.Or(row.Text("email"), user.Email)
	read := func(column string, parse func() error) error {
		if row.Text(column) == "" {
			return nil
		}
		if err := parse(); err != nil {
			return model.ErrorOf(err).At(column)
		}
		return nil
	}
	return cmp.Or(
		read("username", func() error { _, err := row.Identifier("username"); return err }),
		read("phone", func() error { phone, err := row.Identifier("phone"); user.Phone = &phone; return err }),
		read("enabled", func() (err error) { user.Enabled, err = row.Bool("enabled"); return err }),
		read("service", func() (err error) { user.Service, err = row.Bool("service"); return err }),
		read("roles", func() (err error) { user.RoleIDs, err = idsOf(row.Text("roles"), n.roles, errUnknownRole); return err }),
		read("posts", func() (err error) { user.PostIDs, err = idsOf(row.Text("posts"), n.posts, errUnknownPost); return err }),
		n.fillDept(user, row.Text("dept"), row.Text("deptId"), func(id int64) bool { return a.Reaches(permission, id) }),
	)
}

func (n *names) fillDept(user *model.User, name, idText string, reached func(int64) bool) error {
	matches := slices.DeleteFunc(slices.Clone(n.depts[nameKey(name)]), func(id int64) bool { return !reached(id) })
	id, _ := strconv.ParseInt(idText, 10, 64) // 0 is no department's
	switch {
	case idText != "" && !reached(id):
		return errDeptName.With(idText).At("deptId")
	case idText != "" && name != "" && !slices.Contains(matches, id):
		return errDeptClash.With(idText, name)
	case idText != "":
		user.DeptID = id
	case name == "":
	case len(matches) == 0:
		return errDeptName.With(name)
	case len(matches) > 1:
		return errDeptTwice.With(name)
	default:
		user.DeptID = matches[0]
	}
	return nil
}

// idsOf reads one name, or several with commas or semicolons between them.
func idsOf(cell string, known map[string]int64, unknown *model.Error) (ids []int64, err error) {
	if id, found := known[nameKey(cell)]; found {
		return []int64{id}, nil
	}
	for _, name := range strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(",;，；、", r) }) {
		id, found := known[nameKey(name)]
		if !found {
			return nil, unknown.With(strconv.Quote(strings.TrimSpace(name)))
		}
		ids = append(ids, id)
	}
	return ids, nil
}
