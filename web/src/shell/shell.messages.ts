import { messages } from '@/kit'

export default messages({
  account: ['My account', '个人中心'],
  closeOthers: ['Close other tabs', '关闭其他标签页'],
  closeTab: ['Close {title}', '关闭 {title}'],
  darkTheme: ['Switch to the dark theme', '切换为深色主题'],
  lightTheme: ['Switch to the light theme', '切换为浅色主题'],
  find: ['Find a page, plate or VIN', '查找页面、车牌或 VIN'],
  home: ['Go to the first page', '返回首页'],
  menu: ['Menu', '菜单'],
  noResult: ['Nothing is called that.', '没有找到结果。'],
  notFound: ['There is no page at this address.', '此地址没有页面。'],
  openTabs: ['Open pages', '已打开的页面'],
  otherLanguage: ['中文', 'English'],
  signOut: ['Sign out', '退出登录'],
  skip: ['Skip to the page', '跳到页面内容'],
  signIn: ['Sign in', '登录'],
  username: ['User name', '用户名'],
  password: ['Password', '密码'],
  captcha: ['Captcha', '验证码'],
  motto: ['Every vehicle, every report, as it happens.', '每一辆车，每一条上报，尽在眼前。'],
})
