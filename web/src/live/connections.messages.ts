import { messages } from '@/kit'

export default messages({
  kind: ['Event', '事件'],
  reason: ['Reason', '原因'],
  node: ['Node', '节点'],
  address: ['Address', '地址'],
  clientId: ['Client id', '客户端 ID'],
  gateway: ['Gateway', '网关'],
  search: ['VIN, address or client id', 'VIN、地址或客户端 ID'],
  none: ['No device has connected in the last 30 days.', '最近 30 天没有设备连接。'],
  connected: ['Connected', '已连接'],
  disconnected: ['Disconnected', '已断开'],
  refused: ['Refused', '被拒绝'],
})
