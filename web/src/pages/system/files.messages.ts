import { messages } from '@/kit'

export default messages({
  upload: ['Upload', '上传'],
  limit: ['Up to {size} a file. You can also drop files here.', '单个文件最大 {size}，也可将文件拖到此处。'],
  download: ['Download', '下载'],
  size: ['Size', '大小'],
  uploader: ['Uploaded by', '上传人'],
  none: ['No files yet', '还没有文件'],
  unfinished: ['Unfinished: choose the same file to resume', '未完成：再次选择同一文件即可续传'],
  discard: ['Discard', '放弃'],
  uploaded: ['Uploaded {name}', '已上传 {name}'],
})
