import { common, type Filter, type Tone } from '@/kit'
import t from './logs.messages'

export const logFilters = (): Filter[] => [
  { key: 'username', label: t('exactUser') },
  { key: 'period', label: common('time'), type: 'period' },
]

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
