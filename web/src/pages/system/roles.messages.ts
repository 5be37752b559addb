import { messages } from '@/kit'

export default messages({
  count: ['{n} permission | {n} permissions', '{n} 项权限'],
  dataScope: ['Data scope', '数据范围'],
  depts: ['Departments', '部门'],
  deptsHelp: ['Each includes the departments below it.', '每个部门都包含其下级部门。'],
  level: ['Level', '级别'],
  levelHelp: ['Smaller is stronger. Nobody can manage a stronger user.', '数字越小级别越高，不能管理级别更高的用户。'],
  permissions: ['Permissions', '权限'],
  role: ['role', '角色'],
  'scope.all': ['All departments', '全部部门'],
  'scope.custom': ['Chosen departments', '自定义部门'],
  'scope.dept': ['Own department', '本部门'],
  'scope.deptAndBelow': ['Own department and below', '本部门及以下'],
  users: ['Users', '用户'],
})
