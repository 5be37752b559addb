import { messages } from '@/kit'

export default messages({
  title: ['Import vehicles', '导入车辆'],
  rules: [
    'Only the column VIN is needed; Plate, Department, Fleet and Model are among the others. A blank cell leaves its field alone, and a file with any error changes nothing.',
    '只有 VIN（车架号）列必填，还可以有车牌、部门、车队、车型等列。空白单元格不改动原值；文件中只要有错误，就不会作任何更改。',
  ],
  template: ['Download a template', '下载模板'],
  dateOrder: ['Dates such as 01/02/2027', '形如 01/02/2027 的日期'],
  fromFile: ['Only if the file tells', '仅当能从文件判断'],
  dmy: ['Day first', '日在前'],
  mdy: ['Month first', '月在前'],
  existing: ['Vehicles that are already registered', '已登记的车辆'],
  update: ['Update, keep secrets', '更新，保留密钥'],
  onlyNew: ['Skip', '跳过'],
  replaceSecrets: ['Update, with the secrets in the file', '更新，并换成文件中的密钥'],
  regenerateSecrets: ['Update, and generate new secrets', '更新，并重新生成密钥'],
  askSecrets: [
    'Replace the secrets of the registered vehicles in {name}? Their devices are disconnected until they have the new ones.',
    '替换 {name} 中已登记车辆的密钥？设备会断开，直到换用新密钥。',
  ],
  check: ['Check only', '仅检查'],
  start: ['Start import', '开始导入'],

  uploading: ['Uploading…', '正在上传…'],
  reading: ['Reading the file: {rows} rows', '正在读取文件：{rows} 行'],
  applying: ['{rows} of {of} rows', '{rows} / {of} 行'],
  checked: ['The file has no errors. Nothing has been changed yet.', '文件没有错误，尚未作任何更改。'],
  imported: ['The import is done', '导入完成'],
  created: ['New', '新增'],
  updated: ['Updated', '更新'],
  unchanged: ['Unchanged', '未变'],
  fleetsCreated: ['New fleets', '新车队'],
  nonStandard: [
    'One new VIN is not a valid 17-character VIN. | {n} new VINs are not valid 17-character VINs.',
    '{n} 个新 VIN 不是有效的 17 位 VIN。',
  ],
  secrets: [
    'One secret was generated. It can be downloaded once, within a day. | {n} secrets were generated. They can be downloaded once, within a day.',
    '已生成 {n} 个密钥，只能在一天内下载一次。',
  ],
  download: ['Download secrets', '下载密钥'],
  askForget: [
    'The secrets of the last import have not been downloaded, and will be lost. Go on?',
    '上次导入生成的密钥尚未下载，继续将无法再下载。是否继续？',
  ],
})
