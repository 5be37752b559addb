import { messages } from '@/kit'

export default messages({
  general: ['General', '常规'],
  title: ['Title', '标题'],
  timeZone: ['Time zone', '时区'],
  timeZoneHelp: [
    'Where a day begins in daily figures, and the zone of new jobs.',
    '用于每日统计的日界，以及新建定时任务的时区。',
  ],
  map: ['Map', '地图'],
  mapTileUrl: ['Tile address', '瓦片地址'],
  noTiles: [
    'Maps show the built-in outlines, without streets. For streets, choose a tile server.',
    '地图目前使用内置轮廓，不显示街道。如需街道，请选择底图服务器。',
  ],
  tilesPublic: ['Anyone who can reach the console can read this address.', '任何能访问控制台的人都能看到该地址。'],
  mapDatum: ['Datum', '坐标系'],
  mapAttribution: ['Attribution', '版权说明'],
  keeping: ['How long to keep', '保留期限'],
  operationLogDays: ['Operation log', '操作日志'],
  loginLogDays: ['Sign-in log', '登录日志'],
  errorLogDays: ['Error log', '异常日志'],
  fileDays: ['Files', '文件'],
  alarmDays: ['Cleared alarms', '已恢复的告警'],
  days: ['days', '天'],
  keepingHelp: [
    '0 keeps them for ever. What is older is deleted within the hour.',
    '0 表示永久保留。超期的数据会在一小时内被删除。',
  ],
})
