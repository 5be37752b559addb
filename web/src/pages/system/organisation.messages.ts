import { messages } from '@/kit'

export default messages({
  addUnder: ['Add under', '新增下级'],
  dept: ['department', '部门'],
  deptEnabledHelp: ['When off, nobody in it or below it can sign in.', '停用后，该部门及下级部门的用户都无法登录。'],
  icon: ['Icon', '图标'],
  menu: ['menu entry', '菜单'],
  noPosts: [
    'No posts yet. A post is a job title, such as driver; it gives no rights.',
    '暂无岗位。岗位是职务名称，例如司机，不带任何权限。',
  ],
  order: ['Order', '排序'],
  parent: ['Under', '上级'],
  path: ['Page', '页面路径'],
  pathHelp: ['Such as /fleet/vehicles. Leave it empty for a group.', '例如 /fleet/vehicles；目录请留空。'],
  permission: ['Shown to those who have', '所需权限'],
  everyone: ['Everyone', '所有人'],
  post: ['post', '岗位'],
  title: ['Title', '英文标题'],
  titleZh: ['Chinese title', '中文标题'],
  top: ['The top level', '顶级'],
  users: ['Users', '用户'],
})
