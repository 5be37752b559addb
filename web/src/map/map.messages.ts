import { messages } from '@/kit'

export default messages({
  map: ['Map', '地图'],
  zoomIn: ['Zoom in', '放大'],
  zoomOut: ['Zoom out', '缩小'],
  tiles: ['Map tiles', '地图底图'],
  tilesHelp: [
    'For everyone. Their browsers will fetch pictures from this server, which learns what area they look at. Mind its terms of use.',
    '对所有用户生效。浏览器会从该服务器获取图片，对方因此能得知查看的区域。请遵守其使用条款。',
  ],
  preset: ['Provider', '提供方'],
  bundled: ['Built-in outlines (offline)', '内置轮廓（离线）'],
  osm: ['OpenStreetMap', 'OpenStreetMap'],
  amap: ['Amap (GCJ-02)', '高德地图（GCJ-02）'],
  custom: ['Another URL', '其他地址'],
  url: ['Tile URL', '瓦片地址'],
  urlHelp: ['Anyone who can reach the console can read it.', '任何能访问控制台的人都能看到该地址。'],
  datum: ['Coordinates of the tiles', '底图坐标系'],
  datumHelp: [
    'Maps of China use GCJ-02. Positions are stored in WGS-84 either way.',
    '国内地图使用 GCJ-02。无论哪种，位置均以 WGS-84 存储。',
  ],
  attribution: ['Credit', '版权说明'],
  tilesFail: ['The tile server does not answer; showing outlines.', '底图服务器无响应，现显示内置轮廓。'],
})
