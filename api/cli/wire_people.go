package cli

import (
	"context"

	"odograph/api/admin"
	"odograph/service/admin/org"
)

type people struct{}

func (n *Node) wirePeople(context.Context) error {
	organisation := org.New(n.db, n.auth, n.permissions, n.cfg.SMS.Region)
	admin.RegisterDepts(n.api, organisation)
	admin.RegisterPosts(n.api, organisation)
	admin.RegisterRoles(n.api, organisation)
	admin.RegisterMenus(n.api, organisation)
	admin.RegisterUsers(n.api, organisation)
	admin.RegisterSessions(n.api, n.auth)
	return nil
}
