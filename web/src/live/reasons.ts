import { messages, type Choice } from '@/kit'

const reasons = {
  client_disconnect: ['The device signed off', '设备主动断开'],
  connection_lost: ['Connection lost', '连接中断'],
  keepalive_timeout: ['Keep-alive ran out', '心跳超时'],
  silent: ['Connected but silent', '已连接但无上报'],
  replaced: ['Replaced by a newer connection', '被新连接取代'],
  not_reading: ['The device stopped reading', '设备停止接收'],
  no_connect: ['No sign-in was sent', '未发送登录请求'],
  incomplete_packet: ['Incomplete packet', '报文不完整'],
  protocol_error: ['Protocol error', '协议错误'],
  packet_too_large: ['Packet too large', '报文过大'],
  unsupported_protocol: ['Unsupported MQTT version', '不支持的 MQTT 版本'],
  unknown_topic: ['Unknown topic', '未知主题'],
  forbidden_topic: ['Another vehicle’s topic', '使用了其他车辆的主题'],
  unknown_vehicle: ['Unknown VIN', 'VIN 未注册'],
  wrong_secret: ['Wrong secret', '密钥错误'],
  secret_changed: ['The secret was changed', '密钥已更换'],
  disabled: ['The vehicle is disabled', '车辆已停用'],
  deleted: ['The vehicle was deleted', '车辆已删除'],
  wrong_token: ['Wrong gateway token', '网关令牌错误'],
  token_revoked: ['The gateway token was revoked', '网关令牌已吊销'],
  no_permission: ['The token may not publish', '令牌无上报权限'],
  out_of_scope: ['Outside the token’s scope', '超出令牌的数据范围'],
  server_unavailable: ['The registry was unavailable', '车辆档案暂不可用'],
  journal_unavailable: ['The journal was unavailable', '日志存储暂不可用'],
  server_shutdown: ['The node shut down', '节点关闭'],
  node_lost: ['The node was lost', '节点失联'],
} as const
const t = messages(reasons)

/** Why a connection ended or was refused, or a vehicle went offline. */
export const reasonText = (reason: string): string => t.of(reason)

/** The reasons that a connection event can have. */
export const reasonChoices = (): Choice[] =>
  Object.keys(reasons)
    .filter((reason) => reason !== 'silent')
    .map((value) => ({ value, label: reasonText(value) }))
