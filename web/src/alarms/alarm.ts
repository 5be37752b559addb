import { api, formatTime, useLoad, type Schema, type Tone } from '@/kit'
import t from './alarms.messages'

export type Alarm = Schema<'Alarm'>

export const kinds = ['threshold', 'offline', 'enter', 'leave', 'plan', 'insurance'] as const
export const severities = ['info', 'warning', 'critical'] as const

/** The choices of a select, from words that have messages under a prefix. */
export const choices = (prefix: string, words: readonly string[]) => words.map((value) => ({ value, label: t.of(value, prefix) }))

export function severityTag({ severity }: Pick<Alarm, 'severity'>): { text: string; tone: Tone } {
  return { text: t(`severity.${severity}`), tone: severity === 'critical' ? 'danger' : severity }
}

export function stateTag(alarm: Alarm): { text: string; tone: Tone } {
  if (alarm.clearedAt) return { text: t('state.cleared'), tone: 'success' }
  return alarm.acknowledgedAt ? { text: t('state.acknowledged'), tone: 'warning' } : { text: t('state.new'), tone: 'danger' }
}

export const describe = ({ kind, subject, value }: Alarm): string =>
  t(`what.${kind}`, { subject, value, time: formatTime(value) })

export const useAlarmFeed = (every: number) => useLoad(() => api.get('/alarms/feed'), { every })
