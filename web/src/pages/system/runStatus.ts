import type { Tone } from '@/kit'
import t from './jobs.messages'

export const runTones: Record<string, Tone> = {
  running: 'primary',
  succeeded: 'success',
  failed: 'danger',
  timedOut: 'danger',
  lost: 'danger',
  skipped: 'warning',
  interrupted: 'info',
}

export const runTag = (status?: string) => (status ? { text: t.of(status), tone: runTones[status] ?? 'info' } : undefined)
