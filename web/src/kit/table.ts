import type { Input } from './fields'

export type Tone = 'primary' | 'success' | 'warning' | 'danger' | 'info'

export interface Column<Row> {
  /** A field of the row, or any name when `text`, `tag` or a slot fills the cell. */
  key: (keyof Row & string) | (string & {})
  label: string
  /** How the value is shown. "code" is for VINs, addresses and ids; "duration" takes milliseconds. */
  kind?: 'time' | 'date' | 'ago' | 'number' | 'bytes' | 'duration' | 'boolean' | 'enabled' | 'code'
  /** Decimals and unit of a number. */
  digits?: number
  unit?: string
  /** Show the label that this dictionary has for the value. */
  dict?: string
  text?: (row: Row) => string | number | null | undefined
  tag?: (row: Row) => { text: string; tone: Tone } | undefined
  /** Makes the cell a link to a page of the console. */
  link?: (row: Row) => string | undefined
  /** True sorts by `key`; a text names the server's sort field. */
  sortable?: boolean | string
  /** The least width in pixels; spare room is shared out. */
  width?: number
  /** A long text takes more lines, where it would else be cut short. */
  wrap?: boolean
  /** Hidden until the user chooses it. */
  hidden?: boolean
}

/** A filter's key is its query parameter. The type "period" sets `from` and `to` instead: moments, or with `days` dates. */
export type Filter = (Input | { key: string; label: string; type: 'period'; days?: boolean }) & {
  /** Waits behind "More filters" until it is asked for, or set. */
  further?: boolean
}

/** Something to do with one row, or with the chosen rows when Target is an array. */
export interface Action<Target> {
  label: string
  permission?: string
  show?: (target: Target) => boolean
  /** A question that names the object. An action that asks is shown as dangerous. */
  confirm?: (target: Target) => string
  /** When it returns a promise, the table reloads afterwards. */
  run: (target: Target) => unknown
  /** What to say once it has worked. */
  done?: string
}

export interface ListPage<Row> {
  items: Row[]
  total: number
  /** The server stopped counting at `total`. */
  more?: boolean
}
