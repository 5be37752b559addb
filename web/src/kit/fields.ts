import type { Choice } from './choices'
import t from './kit.messages'
import { can } from './session'

/** An input, in a form or among a table's filters. */
export interface Input {
  key: string
  label: string
  /**
   * "text" unless `options`, `dict` or `from` make it a choice. "date" holds YYYY-MM-DD and "datetime" RFC 3339;
   * "tags" holds a list of texts and "pairs" an object of texts; "boolean" is a choice of yes and no.
   */
  type?:
    | 'text'
    | 'textarea'
    | 'password'
    | 'number'
    | 'switch'
    | 'boolean'
    | 'date'
    | 'datetime'
    | 'tags'
    | 'pairs'
    | 'dept'
    | 'fleet'
    | 'vehicle'
  options?: readonly Choice[]
  /** Choose among a dictionary's entries. */
  dict?: string
  /** Choose among the rows of a list, such as "/roles", by name. */
  from?: string
  multiple?: boolean
  /** A choice also takes text that is not among its options. */
  free?: boolean
  placeholder?: string
  min?: number
  max?: number
  unit?: string
}

// A form's model mixes values of every kind, and only its page knows which key holds which.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Model = Record<string, any>

export interface Field extends Input {
  required?: boolean
  help?: string
  /** The value in a new record. */
  default?: unknown
  /** What an edit sends for a cleared field, where that is not "" for text, [] for a list or else null. */
  cleared?: unknown
  /** Shown only when adding, or only when editing. */
  only?: 'add' | 'edit'
  /** Shown when editing, but not to be changed. */
  fixed?: boolean
  /** A hidden field is not sent. */
  show?: (model: Model) => boolean
  /** Takes half a line, on a wide screen. */
  half?: boolean
}

/** A picker is left out for a user who may not list what it offers. */
export const mayUse = ({ type }: { type?: string }): boolean =>
  type === 'fleet' || type === 'vehicle' ? can(`${type}:list`) : true

/** The choice of a CSV file's encoding, for an import. */
export const encodingField = (): Field => ({
  key: 'encoding',
  label: t('encoding'),
  placeholder: 'UTF-8',
  free: true,
  options: [
    { value: 'gbk', label: t('gbk') },
    { value: 'windows-1252', label: t('western') },
    { value: 'big5', label: 'Big5' },
    { value: 'shift_jis', label: 'Shift JIS' },
  ],
})

/** A webhook's address and its signing secret, under the keys that a resource has for them. */
export const webhookFields = (label: string, address: string, secret: string): Field[] => [
  { key: address, label, placeholder: 'https://', help: t('webhookHelp') },
  { key: secret, label: t('signingSecret'), type: 'password', help: t('secretHelp'), show: (model) => Boolean(model[address]) },
]

export const isBlank = (value: unknown): boolean => value == null || value === '' || (Array.isArray(value) && value.length === 0)

function clearedValue(field: Field, before: unknown): unknown {
  if (field.cleared !== undefined) return field.cleared
  if (Array.isArray(before)) return []
  return typeof before === 'string' && field.type !== 'date' && field.type !== 'datetime' ? '' : null
}

/** What a form sends: when adding, all that is filled in; when editing, only what differs from `before`. */
export function formBody(fields: readonly Field[], model: Model, before?: Model): Model {
  const body: Model = {}
  for (const field of fields) {
    const [value, old] = [model[field.key], before?.[field.key]]
    if (!isBlank(value)) {
      if (JSON.stringify(value) !== JSON.stringify(old)) body[field.key] = value
    } else if (!isBlank(old)) body[field.key] = clearedValue(field, old)
    else if (!before && Array.isArray(value)) body[field.key] = []
  }
  return body
}
