import type { Choice } from '@/kit'

/** The zones that the browser knows. The server also takes their other names. */
export const zones: Choice[] = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])].map((value) => ({
  label: value,
  value,
}))
