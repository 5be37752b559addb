import { messages, type Choice } from '@/kit'

// Keyed by the operation ids of the OpenAPI document, and by their parts.
const verbs = {
  create: ['Add a {noun}', '新增{noun}'],
  update: ['Change a {noun}', '修改{noun}'],
  delete: ['Delete a {noun}', '删除{noun}'],
} as const
const nouns = {
  Vehicle: ['vehicle', '车辆'],
  Fleet: ['fleet', '车队'],
  AlarmRule: ['rule', '告警规则'],
  Fence: ['fence', '围栏'],
  User: ['user', '用户'],
  Role: ['role', '角色'],
  Department: ['department', '部门'],
  Post: ['post', '岗位'],
  MenuEntry: ['menu entry', '菜单'],
  Dictionary: ['dictionary', '字典'],
  Job: ['job', '定时任务'],
} as const
const others = {
  importVehicles: ['Import vehicles', '导入车辆'],
  updateVehicles: ['Change several vehicles', '批量修改车辆'],
  deleteVehicles: ['Delete several vehicles', '批量删除车辆'],
  rotateVehicleSecret: ['Replace a secret', '更换车辆密钥'],
  downloadVehicleSecrets: ['Download secrets', '下载车辆密钥'],
  getVehicleImportTemplate: ['Download the template', '下载导入模板'],
  postTelemetry: ['Send reports', '提交上报'],
  sendCommand: ['Send a command', '发送指令'],
  sendFleetCommand: ['Command a fleet', '向车队发送指令'],
  cancelCommand: ['Cancel a command', '取消指令'],
  acknowledgeAlarms: ['Acknowledge alarms', '确认告警'],
  clearAlarms: ['Clear alarms', '解除告警'],
  importUsers: ['Import users', '导入用户'],
  kickUser: ['Kick a user', '强制用户下线'],
  kickSession: ['End a login', '结束登录'],
  unlockUser: ['Unlock a user', '解锁用户'],
  createApiToken: ['Add a token', '新增令牌'],
  deleteApiToken: ['Delete a token', '删除令牌'],
  updateSettings: ['Change settings', '修改设置'],
  runJob: ['Run a job', '执行定时任务'],
  clearCache: ['Clear a cache', '清除缓存'],
  acknowledgeGap: ['Acknowledge a gap', '确认数据缺口'],
  uploadFile: ['Upload a file', '上传文件'],
  beginUpload: ['Begin an upload', '开始上传'],
  completeUpload: ['Finish an upload', '完成上传'],
  dropUpload: ['Discard an upload', '放弃上传'],
  downloadFile: ['Download a file', '下载文件'],
  deleteFile: ['Delete a file', '删除文件'],
  updateAccount: ['Change own account', '修改个人资料'],
  changePassword: ['Change own password', '修改个人密码'],
  resetPasswordBySms: ['Reset a password by SMS', '短信重置密码'],
  setAvatar: ['Change own picture', '更换头像'],
  deleteAvatar: ['Remove own picture', '移除头像'],
  sendPhoneCode: ['Ask for an SMS code', '获取短信验证码'],
  confirmPhone: ['Change own phone', '更换手机号'],
  sendEmailCode: ['Ask for a mail code', '获取邮件验证码'],
  confirmEmail: ['Change own mail', '更换邮箱'],
  endOwnSession: ['End an own login', '结束本人的登录'],
  signOut: ['Sign out', '退出登录'],
} as const
const t = messages({ ...verbs, ...nouns, ...others, export: ['Export', '导出'] })

/** The operations that a log can be narrowed to. */
export const operationChoices = (): Choice[] => [
  ...Object.keys(nouns).flatMap((noun) =>
    (['create', 'update', 'delete'] as const).map((verb) => ({ value: verb + noun, label: t(verb, { noun: t.of(noun) }) })),
  ),
  ...Object.keys(others).map((value) => ({ value, label: t.of(value) })),
]

/** An operation in words, or its id when there are none for it. */
export const operationName = (id: string): string =>
  id.startsWith('export') ? t('export') : (operationChoices().find(({ value }) => value === id)?.label ?? id)
