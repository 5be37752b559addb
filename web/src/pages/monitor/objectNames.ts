import { language } from '@/kit'

// The log names an object in English: its kind, and then the name that a user gave it, which stays as it is.
const kinds = Object.entries({
  cache: '缓存',
  department: '部门',
  dictionary: '字典',
  fence: '围栏',
  file: '文件',
  fleet: '车队',
  import: '导入',
  job: '定时任务',
  menu: '菜单',
  post: '岗位',
  role: '角色',
  rule: '告警规则',
  token: '令牌',
  user: '用户',
  vehicle: '车辆',
})
const phrases: [english: RegExp, chinese: string][] = [
  ...kinds.map(([kind, chinese]): [RegExp, string] => [new RegExp(`^${kind} `), `${chinese} `]),
  [/^system settings$/, '系统设置'],
  [/^(\d+) alarms$/, '$1 条告警'],
  [/^command (.+?) to fleet /, '指令 $1 发往车队 '],
  [/^command (.+?) to /, '指令 $1 发往 '],
  [/^gap of (\S+) from /, '$1 的数据缺口，始于 '],
]

/** What an operation was done to, such as "role Dispatcher", in the user's language. */
export function objectName(object = ''): string {
  const phrase = language.value === 'zh' && phrases.find(([english]) => english.test(object))
  return phrase ? object.replace(...phrase) : object
}
