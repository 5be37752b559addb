import { messages } from '@/kit'

export default messages({
  dict: ['dictionary', '字典'],
  nameHelp: ['Pages and scripts find the dictionary by this name.', '页面和脚本通过该名称读取字典。'],
  items: ['Entries', '字典项'],
  value: ['Value', '值'],
  label: ['Label', '英文标签'],
  labelZh: ['Chinese label', '中文标签'],
  addItem: ['Add entry', '添加字典项'],
  up: ['Move up', '上移'],
  remove: ['Remove entry', '删除字典项'],
})
