import { messages } from '@/kit'

export default messages({
  title: ['Put your first vehicle on the map', '让第一辆车出现在地图上'],
  intro: ['This page turns into the live screen with the first report.', '收到第一条上报后，本页即变为实时大屏。'],
  zone: ['Check the time zone', '确认时区'],
  zoneHelp: ['Daily distances and imported dates follow {zone}.', '每日里程和导入的日期按 {zone} 计算。'],
  useZone: ['Use {zone}', '改用 {zone}'],
  company: ['Name your company and its branches', '设置公司及分支机构'],
  companyHelp: ['Optional. A user can then be given the vehicles of one branch.', '可选。之后可以让用户只管理某个分支的车辆。'],
  openDepts: ['Open departments', '前往部门'],
  vehicles: ['Register vehicles', '登记车辆'],
  vehiclesHelp: ['A VIN is enough. Each gets a secret for its device.', '只需 VIN。每辆车会获得一个设备密钥。'],
  add: ['Add a vehicle', '新增车辆'],
  import: ['Import a spreadsheet', '导入表格'],
  device: ['Connect a device', '接入设备'],
  deviceHelp: ['A vehicle’s page gives the MQTT address and a command to try.', '车辆详情页提供 MQTT 地址和可直接试用的命令。'],
  connect: ['Connect {name}', '接入 {name}'],
})
