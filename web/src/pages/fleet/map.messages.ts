import { messages } from '@/kit'

export default messages({
  allFleets: ['All fleets', '全部车队'],
  find: ['Find a plate or VIN', '查找车牌或 VIN'],
  lastSeen: ['Last heard', '最近上报'],
  noPosition: ['This vehicle has not reported a position yet.', '该车辆尚未上报位置。'],
  open: ['Open the vehicle’s page', '查看车辆详情'],
  track: ['Replay its track', '轨迹回放'],
})
