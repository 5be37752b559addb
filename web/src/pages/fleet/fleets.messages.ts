import { messages } from '@/kit'

export default messages({
  fleet: ['fleet', '车队'],
  vehicles: ['Vehicles', '车辆数'],
  onlineTimeout: ['Online timeout', '在线超时'],
  onlineTimeoutHelp: [
    'How long a vehicle counts as online after a report. Empty or 0: as the server is set.',
    '车辆上报后多久内算作在线。留空或 0 表示沿用服务器设置。',
  ],
  usual: ['Default', '默认'],
  none: [
    'No fleets yet. A fleet groups vehicles for live pages, alarms and commands.',
    '还没有车队。车队把车辆分组，便于监控、告警和下发指令。',
  ],
  empty: [
    'This fleet has no vehicles. Choose some in the vehicle list and move them here.',
    '该车队还没有车辆，请在车辆列表中选择并移入。',
  ],
  manage: ['Manage its vehicles', '管理车辆'],
  allVehicles: ['Open the vehicle list', '打开车辆列表'],
  position: ['Position', '位置'],
})
