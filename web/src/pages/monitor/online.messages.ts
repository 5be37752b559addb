import { messages } from '@/kit'

export default messages({
  address: ['Address', '地址'],
  askKick: ['End the login of {name} from {address}?', '结束 {name} 来自 {address} 的登录？'],
  askKickAll: ['End every login of {name}?', '结束 {name} 的所有登录？'],
  askKickMany: ['End the logins of {names}?', '结束 {names} 的登录？'],
  browser: ['Browser', '浏览器'],
  current: ['{browser} (this one)', '{browser}（当前）'],
  kick: ['Kick', '强制下线'],
  kickAll: ['Kick everywhere', '全部下线'],
  lastSeenAt: ['Last active', '最近活动'],
  nickname: ['Full name', '姓名'],
  signedInAt: ['Signed in', '登录时间'],
  username: ['User name', '用户名'],
})
