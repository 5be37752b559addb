import { messages } from '@/kit'

export default messages({
  askDisable: [
    'Disable {names}? Their logins end, and their API tokens stop working.',
    '停用 {names}？其登录将结束，API 令牌也将失效。',
  ],
  askKick: ['End every login of {name}?', '结束 {name} 的所有登录？'],
  deptHelp: [
    'With most roles, they see the vehicles of this department and of those below it.',
    '多数角色只能看到该部门及其下级部门的车辆。',
  ],
  disable: ['Disable', '停用'],
  email: ['Mail', '邮箱'],
  enable: ['Enable', '启用'],
  findDept: ['Find a department', '查找部门'],
  kick: ['Kick', '强制下线'],
  moreDepts: ['{n} more', '还有 {n} 个'],
  newPassword: ['New password', '新密码'],
  nickname: ['Full name', '姓名'],
  password: ['Password', '密码'],
  passwordHelp: ['At least 8 characters.', '至少 8 个字符。'],
  phone: ['Phone', '手机号'],
  post: ['Post', '岗位'],
  posts: ['Posts', '岗位'],
  reset: ['Reset password', '重置密码'],
  resetFor: ['Reset the password of {name}', '重置 {name} 的密码'],
  resetHelp: ['At least 8 characters. Their logins end.', '至少 8 个字符。该用户的登录将结束。'],
  role: ['Role', '角色'],
  roles: ['Roles', '角色'],
  service: ['Service user', '服务用户'],
  serviceHelp: ['Owns API tokens for scripts, and cannot sign in.', '用于持有脚本的 API 令牌，不能登录。'],
  unlock: ['Unlock', '解锁'],
  user: ['user', '用户'],
  username: ['User name', '用户名'],

  import: ['Import', '导入'],
  importTitle: ['Import users', '导入用户'],
  imported: [
    'Created {created}, updated {updated}, unchanged {unchanged}.',
    '新增 {created}，更新 {updated}，未变 {unchanged}。',
  ],
  rules: [
    'Up to 2,000 rows. Departments, roles and posts go by name. An existing user name is updated, and a blank cell changes nothing.',
    '最多 2000 行。部门、角色和岗位填写名称。已有的用户名会被更新，空单元格不做修改。',
  ],
  template: ['Download a template', '下载模板'],
})
