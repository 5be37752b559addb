import { api, formatDate, formatTime, useLoad, withUnit, type Schema, type Tone } from '@/kit'
import { fieldName, fieldUnit } from '@/live/telemetry'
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

export function describe({ kind, subject, value }: Alarm): string {
  // The value is not rounded: 19.96 would read as the 20 that it fell below.
  if (kind === 'threshold')
    return t('what.threshold', { subject: fieldName(subject), value: withUnit(value, fieldUnit(subject)) })
  return t(`what.${kind}`, { subject, time: kind === 'offline' ? formatTime(value) : formatDate(value) })
}

export const useAlarmFeed = (every: number) => useLoad(() => api.get('/alarms/feed'), { every })
