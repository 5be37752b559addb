import { messages } from '@/kit'

export default messages({
  code: ['Code', '验证码'],
  newPassword: ['New password', '新密码'],
  passwordHelp: ['At least 8 characters.', '至少 8 个字符。'],
  passwordSet: ['Your password is set. Sign in with it.', '密码已重置，请使用新密码登录。'],
  phone: ['Phone', '手机号'],
  picture: ['Captcha', '图形验证码'],
  resendIn: ['Again in {n} s', '{n} 秒后重发'],
  send: ['Send code', '发送验证码'],
  sent: ['The code lasts 5 minutes.', '验证码 5 分钟内有效。'],
  sentIfKnown: ['If this phone has an account, a code is on its way.', '如果该手机号已绑定账号，验证码即将送达。'],
  setPassword: ['Set password', '重置密码'],
})
