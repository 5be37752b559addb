import * as icons from '@element-plus/icons-vue'

export { icons }
export type IconName = keyof typeof icons
