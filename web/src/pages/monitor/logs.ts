import type { Router } from 'vue-router'
import { common, type Action, type Filter, type Tone } from '@/kit'
import t from './logs.messages'

export const logFilters = (): Filter[] => [
  { key: 'username', label: t('exactUser') },
  { key: 'period', label: common('time'), type: 'period' },
]

/** Leads from a row to who changed it. `objectOf` names it as the log does, such as "role Dispatcher". */
export const historyAction = <Row>(router: Router, objectOf: (row: Row) => string): Action<Row> => ({
  label: t('history'),
  permission: 'log:list',
  run: (row) => void router.push({ path: '/monitor/operations', query: { q: objectOf(row) } }),
})

export const outcomeFilter = (): Filter => ({
  key: 'succeeded',
  label: t('outcome'),
  options: [
    { label: t('succeeded'), value: true },
    { label: t('failed'), value: false },
  ],
})

export const outcome = (succeeded: boolean): { text: string; tone: Tone } =>
  succeeded ? { text: t('succeeded'), tone: 'success' } : { text: t('failed'), tone: 'danger' }
