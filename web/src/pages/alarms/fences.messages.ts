import { messages } from '@/kit'

export default messages({
  empty: ['No fences yet. Draw one on the map above.', '暂无围栏，请在上方地图中绘制。'],
  drawPolygon: ['Draw a polygon', '绘制多边形'],
  drawCircle: ['Draw a circle', '绘制圆形'],
  'hint.polygon': [
    'Click to add corners. Drag one to move it, or click it to remove it.',
    '点击地图添加顶点；拖动顶点可移动，点击顶点可删除。',
  ],
  'hint.circle': ['Click the centre, and then the edge. Drag either to change it.', '先点击圆心，再点击边缘；拖动可调整。'],
  place: ['Latitude, longitude', '纬度, 经度'],
  badPlace: [
    'Type the latitude and then the longitude, such as 52.52, 13.405.',
    '请先输入纬度，再输入经度，例如 31.23, 121.47。',
  ],
  onlyThisPage: [
    'The map shows these {n}. Search, or turn the page, for the others.',
    '地图仅显示本页的 {n} 个围栏，其余请搜索或翻页。',
  ],
  finish: ['Finish', '完成'],
  newFence: ['New fence', '新建围栏'],
  editFence: ['Edit fence', '编辑围栏'],
  shape: ['Shape', '形状'],
  circle: ['Circle, radius {radius}', '圆形，半径 {radius}'],
  polygon: ['Polygon, {n} corners', '多边形，{n} 个顶点'],
  radius: ['Radius', '半径'],
  show: ['Show', '定位'],
  alarmWhen: ['Raise an alarm when a vehicle', '车辆出现以下情况时告警'],
  alarmHelp: ['Each choice adds a rule, which you can refine under Rules.', '每个选项会新建一条规则，可在“告警规则”中细化。'],
  enter: ['Enters it', '进入围栏'],
  leave: ['Leaves it', '离开围栏'],
  'rule.enter': ['Enters {name}', '进入 {name}'],
  'rule.leave': ['Leaves {name}', '离开 {name}'],
})
