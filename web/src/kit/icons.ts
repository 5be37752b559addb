import * as icons from './iconSet'

export { icons }
export type IconName = keyof typeof icons
