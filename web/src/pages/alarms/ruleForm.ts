import { choices, kinds, severities } from '@/alarms/alarm'
import words from '@/alarms/alarms.messages'
import { can, common, webhookFields, type Field, type Model } from '@/kit'
import { fieldName } from '@/live/telemetry'
import t from './rules.messages'

const watched = [
  'soc',
  'speed',
  'range',
  'odometer',
  'voltage',
  'current',
  'batteryTemp',
  'motorTemp',
  'motorRpm',
  'gear',
  'ignition',
  'charging',
  'locked',
  'doors',
]
export const signs: Record<string, string> = { '<': '<', '<=': '≤', '>': '>', '>=': '≥', '==': '=', '!=': '≠' }

const ofKind =
  (...wanted: string[]) =>
  (model: Model) =>
    wanted.includes(model.kind)
const threshold = { show: ofKind('threshold'), half: true, required: true }

/** What was typed as a rule's value: a number or a boolean if it is spelled like one, and else a text. */
export function typedValue(text: string): number | boolean | string {
  if (text === 'true' || text === 'false') return text === 'true'
  return /^-?\d*\.?\d+$/.test(text.trim()) ? Number(text) : text
}

export const ruleFields = (): Field[] => [
  { key: 'name', label: common('name'), required: true, max: 64, half: true },
  {
    key: 'kind',
    label: words('kind'),
    options: choices('kind.', kinds),
    default: 'threshold',
    required: true,
    fixed: true,
    half: true,
  },
  {
    key: 'field',
    label: t('field'),
    options: watched.map((value) => ({ value, label: `${fieldName(value)} (${value})` })),
    free: true,
    help: t('fieldHelp'),
    ...threshold,
  },
  {
    key: 'op',
    label: t('op'),
    options: Object.entries(signs).map(([value, label]) => ({ value, label })),
    default: '<',
    ...threshold,
  },
  { key: 'value', label: t('value'), ...threshold },
  {
    key: 'hysteresis',
    label: t('hysteresis'),
    type: 'number',
    min: 0,
    placeholder: t('automatic'),
    help: t('hysteresisHelp'),
    half: true,
    show: (model) => model.kind === 'threshold' && !['==', '!='].includes(model.op),
  },
  {
    key: 'fenceIds',
    label: t('fences'),
    from: '/fences',
    multiple: true,
    required: true,
    show: (model) => ofKind('enter', 'leave')(model) && can('fence:list'),
  },
  {
    key: 'durationSeconds',
    label: t('duration'),
    type: 'number',
    min: 0,
    unit: t('seconds'),
    placeholder: t('automatic'),
    cleared: 0,
    half: true,
    show: ofKind('threshold', 'offline', 'enter', 'leave'),
  },
  {
    key: 'days',
    label: t('days'),
    type: 'number',
    min: 0,
    max: 3650,
    default: 30,
    cleared: 0,
    half: true,
    show: ofKind('plan', 'insurance'),
  },
  {
    key: 'severity',
    label: words('severity'),
    options: choices('severity.', severities),
    default: 'warning',
    required: true,
    half: true,
  },
  { key: 'deptId', label: t('dept'), type: 'dept', placeholder: t('allYouSee'), only: 'add', half: true },
  { key: 'fleetIds', label: t('fleets'), type: 'fleet', multiple: true, half: true },
  ...webhookFields(t('webhookUrl'), 'webhookUrl', 'webhookSecret'),
  { key: 'emails', label: t('emails'), type: 'tags', placeholder: t('pressEnter'), half: true },
  { key: 'phones', label: t('phones'), type: 'tags', placeholder: t('pressEnter'), half: true },
  { key: 'enabled', label: common('enabled'), type: 'switch', default: true },
]
