import { messages } from '@/kit'

export default messages({
  created: ['Your new API token', '新的 API 令牌'],
  deleteNote: ['Tokens that were made with a deleted one end too.', '用被删令牌创建的令牌也会一并失效。'],
  dept: ['Only this department and below', '仅限该部门及以下'],
  expired: ['Expired', '已过期'],
  expiresAt: ['Expires', '过期时间'],
  lastUsedAt: ['Last used', '最近使用'],
  me: ['Me', '我自己'],
  never: ['Never', '永不'],
  none: [
    'No tokens yet. A token lets a script or a gateway use the API without a password.',
    '暂无令牌。脚本或网关可凭令牌调用 API，无需密码。',
  ],
  once: ['Copy it now. It is shown only this once.', '请立即复制，令牌只显示这一次。'],
  owner: ['Owner', '所有者'],
  ownerHelp: ["A service user's token outlives your own account.", '服务用户的令牌不受您本人账号变动的影响。'],
  permissions: ['Permissions', '权限'],
  permissionsHelp: ['A token never has more than its owner has at that moment.', '令牌的权限始终不会超过其所有者当时的权限。'],
  token: ['token', '令牌'],
  tryIt: ['Try it:', '试一试：'],
})
