import { messages } from '@/kit'

export default messages({
  days: ['Days', '日期'],
  otherZone: [
    'These days begin at midnight in {zone}, not in your time zone, {own}.',
    '这里的日期按 {zone} 的零点划分，而不是您所在的时区 {own}。',
  ],
  changeZone: ['Change the time zone', '修改时区'],
  distance: ['Distance', '里程'],
  daily: ['Distance each day', '每日里程'],
  perDay: ['Average day', '日均里程'],
  perVehicle: ['Average vehicle', '车均里程'],
  ofVehicles: ['of 1 vehicle | of {n} vehicles', '共 {n} 辆车'],
  daysIn: ['Days are those of {zone}.', '按 {zone} 时区划分日期。'],
  daysDriven: ['Days driven', '出车天数'],
  longestDay: ['Longest day', '单日最高'],
  pending: ['Late reports are still being counted.', '补传的数据仍在统计中。'],
  noVehicles: ['There are no vehicles here.', '没有车辆。'],

  trips: ['1 trip | {n} trips', '{n} 段行程'],
  noTrips: ['No trips in this period.', '该时间段内没有行程。'],
  more: ['Only the first are shown. Choose a shorter period.', '仅显示最早的部分，请缩短时间范围。'],
  started: ['Started', '开始时间'],
  ended: ['Ended', '结束时间'],
  duration: ['Duration', '时长'],
  average: ['Average speed', '平均速度'],
  fastest: ['Top speed', '最高速度'],
  socUsed: ['Charge used', '耗电'],
  stop: ['Then stopped for', '随后停留'],
  charged: ['{time}, charged {soc}', '{time}，充电 {soc}'],
  replay: ['Replay', '回放'],
})
