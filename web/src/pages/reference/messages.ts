import { messages } from '@/kit'

export default messages({
  search: ['Path, summary or permission', '路径、说明或权限'],
  all: ['All operations', '全部接口'],
  groups: ['Resources', '资源'],
  intro: [
    'Send an API token, or a login’s token, as “Authorization: Bearer”. An error is an RFC 9457 problem with a stable code.',
    '请在 “Authorization: Bearer” 中携带 API 令牌或登录令牌。错误以 RFC 9457 格式返回，并带有固定的 code。接口说明为英文。',
  ],
  document: ['OpenAPI document', 'OpenAPI 文档'],
  none: ['No operation matches', '没有匹配的接口'],
  anyone: ['anyone', '任何人'],
  'signed-in': ['any login or token', '任意登录或令牌'],
  'in-person': ['a login, no token', '仅限登录，不含令牌'],
  parameters: ['Parameters', '参数'],
  body: ['Request body', '请求体'],
  reply: ['Reply {status}', '响应 {status}'],
  problem: ['Any error', '错误'],
  required: ['required', '必填'],
})
