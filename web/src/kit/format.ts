import { useNow } from '@vueuse/core'
import { dayjs } from 'element-plus'
import { display } from './display'
import { language } from './messages'

export type Instant = string | number | Date | null | undefined

/** What stands for a missing value. */
export const blank = '–'

/** The time, to the second. A template that reads it stays current. */
export const now = useNow({ interval: 1000 })

/** In the browser's time zone, and in one order of day and month for everyone. */
export const formatTime = (at: Instant): string => (at ? dayjs(at).format('YYYY-MM-DD HH:mm:ss') : blank)

export const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone

/** What a zone's clocks show, as "YYYY-MM-DD HH:mm:ss". The server also knows a few zones that a browser does not. */
export function clockIn(timeZone: string, at = new Date()): string | undefined {
  try {
    return at.toLocaleString('sv', { timeZone })
  } catch {
    return undefined
  }
}

/** An import makes a date the start of that day in the system's zone. Further west that is still the day before. */
export function formatDate(at: Instant): string {
  if (!at) return blank
  const there = clockIn(display.timeZone, new Date(at))
  return (there?.endsWith('00:00:00') ? there : formatTime(at)).slice(0, 'YYYY-MM-DD'.length)
}

export const isOwnZone = (timeZone: string, at = new Date()): boolean => clockIn(timeZone, at) === formatTime(at)

export const withUnit = (text: string, unit: string): string => (['', '%', '°'].includes(unit) ? text + unit : `${text} ${unit}`)

export function formatNumber(value: number | null | undefined, digits = 0, unit = ''): string {
  if (value == null) return blank
  return withUnit(value.toLocaleString(language.value, { maximumFractionDigits: digits }), unit)
}

export function formatBytes(bytes: number | null | undefined): string {
  if (bytes == null) return blank
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10))
  return formatNumber(bytes / 1024 ** power, 1, ['B', 'KiB', 'MiB', 'GiB', 'TiB'][power])
}

const spans = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const

/** The two largest units of a span of milliseconds, such as "2h 5m". */
export function formatDuration(ms: number | null | undefined): string {
  if (ms == null) return blank
  const part = (value: number, unit: string) =>
    value.toLocaleString(language.value, { style: 'unit', unit, unitDisplay: 'narrow' })
  const index = spans.findIndex(([, size]) => ms >= size)
  const [large, small] = [spans[index], spans[index + 1]]
  if (!large) return part(Math.round(ms), 'millisecond')
  const rest = small ? Math.floor((ms % large[1]) / small[1]) : 0
  return part(Math.floor(ms / large[1]), large[0]) + (small && rest ? ` ${part(rest, small[0])}` : '')
}

/** Such as "3 minutes ago" or "in 2 days". */
export function formatAgo(at: Instant): string {
  if (!at) return blank
  const ms = new Date(at).getTime() - now.value.getTime()
  const [unit, size] = spans.find(([, size]) => Math.abs(ms) >= size) ?? spans[3]
  // `now` lags by up to a second, which must not put a fresh event in the future.
  const count = Math.abs(ms) < 2000 ? 0 : Math.trunc(ms / size)
  return new Intl.RelativeTimeFormat(language.value, { numeric: count ? 'always' : 'auto' }).format(count, unit)
}
