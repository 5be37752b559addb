import { inLanguage } from './messages'

// Roles and dictionaries are the users' own rows, in one language. Those that an installation starts with are shown in
// Chinese too, for as long as nobody rewrites them.
const chinese = new Map([
  ['Administrator', '管理员'],
  ['Fleet operator', '车队运营'],
  ['Read-only', '只读'],
  ['Every permission, in every department.', '拥有全部部门的全部权限。'],
  ['Runs vehicles, fleets, commands and alarms in their department and below.', '管理本部门及以下的车辆、车队、指令和告警。'],
  ['Sees vehicles, fleets, commands and alarms in their department and below.', '查看本部门及以下的车辆、车队、指令和告警。'],
  [
    'Remote commands beyond the built-in ones. The value is sent to the vehicle as the type.',
    '内置指令之外的远程指令，其值作为指令类型发给车辆。',
  ],
  ['The models that the vehicle form offers.', '车辆表单中可选的车型。'],
  ['The service plans that the vehicle form offers.', '车辆表单中可选的服务套餐。'],
])

export const shippedText = (text: string): string => inLanguage(text, chinese.get(text))

/** The stored name stays in sight, since searches, imports and logs go by it. */
export const roleName = (name: string): string => (shippedText(name) === name ? name : `${shippedText(name)}（${name}）`)
