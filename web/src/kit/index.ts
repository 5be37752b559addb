// All that a page builds on, but for charts (@/chart) and maps (@/map), which load only with the pages that draw them.
export { api, apiUrl, type Got, type Query, type Schema } from '@/api/client'
export { download, saveFile, upload } from '@/api/files'
export { asProblem, Problem } from '@/api/problem'

export { useDeptName, useDict, type Choice } from './choices'
export { common } from './common.messages'
export { dark, display, loadDisplay, loadTitle } from './display'
export { useEvents } from './events'
export { attempt, confirm, notifyDone, notifyProblem } from './feedback'
export { encodingField, webhookFields, type Field, type Model } from './fields'
export {
  blank,
  formatAgo,
  formatBytes,
  formatDate,
  formatDuration,
  formatNumber,
  formatTime,
  isOwnZone,
  now,
  ownZone,
  withUnit,
} from './format'
export { icons } from './icons'
export { lazy } from './lazy'
export { useLoad } from './load'
export { inLanguage, language, messages } from './messages'
export { roleName, shippedText } from './shipped'
export { palette } from './palette'
export { can, useSession } from './session'
export type { Action, Column, Filter, Tone } from './table'
export { eachRow } from './tableActions'
export { flatten, useTree } from './tree'
export { useUrlState } from './urlState'
export { useTabTitle, useVisible } from './tab'

export { default as ActionButton } from './ActionButton.vue'
export { default as AppDialog } from './AppDialog.vue'
export { default as AppDrawer } from './AppDrawer.vue'
export { default as AppIcon } from './AppIcon.vue'
export { default as CaptchaInput } from './CaptchaInput.vue'
export { default as CopyText } from './CopyText.vue'
export { default as DataAge } from './DataAge.vue'
export { default as DataTable } from './DataTable.vue'
export { default as EmptyState } from './EmptyState.vue'
export { default as FactList } from './FactList.vue'
export { default as FieldForm } from './FieldForm.vue'
export { default as FieldInput } from './FieldInput.vue'
export { default as FormDialog } from './FormDialog.vue'
export { default as IconButton } from './IconButton.vue'
export { default as LoadState } from './LoadState.vue'
export { default as PanelCard } from './PanelCard.vue'
export { default as PeriodPicker } from './PeriodPicker.vue'
export { default as SheetFaults } from './SheetFaults.vue'
export { default as SheetPicker } from './SheetPicker.vue'
export { default as SigningSecret } from './SigningSecret.vue'
export { default as StatTile } from './StatTile.vue'
export { default as StatusTag } from './StatusTag.vue'
export { default as TreeToggle } from './TreeToggle.vue'
