package cli

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"odograph/api/admin"
	"odograph/job"
	"odograph/service/admin/account"
	"odograph/service/admin/org"
)

type people struct {
	accounts *account.Service
}

func (n *Node) wirePeople(ctx context.Context) (err error) {
	organisation := org.New(n.db, n.auth, n.permissions, n.cfg.SMS.Region)
	admin.RegisterDepts(n.api, organisation)
	admin.RegisterPosts(n.api, organisation)
	admin.RegisterRoles(n.api, organisation)
	admin.RegisterMenus(n.api, organisation)
	admin.RegisterUsers(n.api, organisation)
	admin.RegisterSessions(n.api, n.auth)

	if n.accounts, err = account.New(ctx, n.db, n.cache, n.auth, n.notify, n.cfg.SMS, n.clock, n.log); err != nil {
		return err
	}
	admin.RegisterAccount(n.api, n.accounts, organisation, n.auth, admin.Account{CanChangePhone: n.notify.SMSEnabled(), CanChangeEmail: n.notify.MailEnabled()})
	admin.RegisterSMS(n.api, n.accounts, n.trail)
	n.run("SMS codes", n.accounts.Deliver)
	n.metrics.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "odograph_sms_codes_waiting", Help: "Codes that wait for the SMS gateway."},
		func() float64 { return float64(n.accounts.WaitingSMS()) }))
	n.tasks.Register(job.Task{
		Name: "codes.prune", Cron: "41 3 * * *", Run: n.accounts.PruneCodeRequests,
		Description: "Delete the record of SMS and mail codes after 30 days", DescriptionZh: "删除 30 天前的短信和邮件验证码记录",
	})
	return nil
}
