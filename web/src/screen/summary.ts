import { shallowRef } from 'vue'
import { formatNumber, useEvents, type Got } from '@/kit'

export type Summary = Got<'/live/summary'>

/** The server sends figures every second or two, so a longer silence means that the connection is dead. */
const silenceMs = 10_000

export function useSummary() {
  const summary = shallowRef<Summary>()
  const stream = useEvents('/live/stream', { summary: (figures: Summary) => (summary.value = figures) }, { silenceMs })
  return { summary, ...stream }
}

export const percent = (part: number, whole: number): string => formatNumber(whole ? (100 * part) / whole : 0, 1, '%')
