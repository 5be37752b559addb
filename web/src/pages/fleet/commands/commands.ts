import { computed } from 'vue'
import { api, common, inLanguage, useLoad } from '@/kit'
import type { Action, Choice, Column, Field, Model, Schema, Tone } from '@/kit'
import t from './commands.messages'

export type Command = Schema<'Command'>

const tones: Record<Command['status'], Tone> = {
  queued: 'primary',
  sent: 'primary',
  delivered: 'primary',
  succeeded: 'success',
  failed: 'danger',
  expired: 'warning',
  timeout: 'warning',
  cancelled: 'info',
  refused: 'danger',
}
const builtIn = ['lock', 'unlock', 'flash', 'climate', 'setInterval']

export const statusTag = ({ status }: Command) => ({ text: t.of(status, 'status.'), tone: tones[status] })
export const statusChoices = (): Choice[] => Object.keys(tones).map((value) => ({ value, label: t.of(value, 'status.') }))

/** Why a command ended as it did, with the vehicle's own words. */
export function outcomeOf(command: Command): string {
  if (command.late) return [t(command.ok ? 'lateOk' : 'lateFailed'), command.message].filter(Boolean).join(': ')
  if (command.status === 'expired' || command.status === 'timeout') return t.of(command.status, 'why.')
  return command.reason ? t.of(command.reason, 'why.') : (command.message ?? '')
}

export const paramsOf = (command: Command) =>
  Object.entries(command.params)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(', ')

export const cancelAction = (): Action<Command> => ({
  label: t('cancel'),
  permission: 'command:add',
  show: (command) => command.status === 'queued',
  confirm: ({ vin }) => t('confirmCancel', { vin }),
  run: ({ id }) => api.post('/commands/{id}/cancel', { params: { path: { id } } }),
})

/** A typed parameter is a number or a boolean only if it reads back the same, so "007" stays text. */
function parameter(text: string): unknown {
  if (text === 'true' || text === 'false') return text === 'true'
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text
}

/** Turns what the form holds into a request. */
export function orderOf({ type, ttlSeconds, queue, on, temperature, seconds, params }: Model): Schema<'CommandOrder'> {
  const typed = Object.entries<string>(params ?? {}).map(([name, text]) => [name, parameter(text)])
  return { type, ttlSeconds, queue, params: { on, temperature, seconds, ...Object.fromEntries(typed) } }
}

/** The types of command, and the columns and fields that name them. */
export function useCommandTypes() {
  const { data } = useLoad(() => api.get('/command-types'))
  const choices = computed<Choice[]>(() =>
    (data.value?.items ?? []).map(({ name, label, labelZh }) => ({
      value: name,
      label: label ? inLanguage(label, labelZh) : t.of(name, 'type.'),
    })),
  )
  const nameOf = ({ type }: Command) => choices.value.find((choice) => choice.value === type)?.label ?? t.of(type, 'type.')
  const columns: Column<Command>[] = [
    { key: 'createdAt', label: common('time'), kind: 'time', sortable: true },
    { key: 'vin', label: common('vin'), kind: 'code', width: 160, sortable: true, link: ({ vin }) => `/fleet/vehicles/${vin}` },
    { key: 'type', label: t('type'), text: nameOf, width: 130, sortable: true },
    { key: 'status', label: common('status'), tag: statusTag, width: 120, sortable: true },
    { key: 'outcome', label: t('outcome'), text: outcomeOf, width: 240 },
    { key: 'params', label: t('params'), text: paramsOf, width: 160, hidden: true },
    { key: 'sender', label: t('sender'), width: 100 },
    { key: 'expiresAt', label: t('deadline'), kind: 'time', hidden: true },
    {
      key: 'batch',
      label: t('batch'),
      kind: 'code',
      link: ({ batch }) => batch && `/fleet/commands?batch=${batch}`,
      hidden: true,
    },
    { key: 'id', label: 'ID', kind: 'code', hidden: true },
  ]
  const only = (type: string) => (model: Model) => model.type === type
  const orderFields = computed<Field[]>(() => [
    { key: 'type', label: t('type'), options: choices.value, required: true },
    { key: 'on', label: t('climateOn'), type: 'switch', default: true, half: true, show: only('climate') },
    {
      key: 'temperature',
      label: t('temperature'),
      type: 'number',
      unit: '°C',
      min: 10,
      max: 35,
      default: 22,
      half: true,
      show: only('climate'),
    },
    {
      key: 'seconds',
      label: t('interval'),
      type: 'number',
      unit: t('seconds'),
      min: 1,
      max: 86400,
      required: true,
      show: only('setInterval'),
    },
    {
      key: 'params',
      label: t('params'),
      type: 'pairs',
      help: t('paramsHelp'),
      show: ({ type }) => Boolean(type) && !builtIn.includes(type),
    },
    { key: 'ttlSeconds', label: t('ttl'), type: 'number', unit: t('seconds'), min: 1, max: 604800, default: 60, half: true },
    { key: 'queue', label: t('queue'), type: 'switch', help: t('queueHelp'), half: true },
  ])
  return { choices, nameOf, columns, orderFields }
}
