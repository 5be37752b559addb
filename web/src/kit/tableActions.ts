import { request } from '@/api/client'
import { asProblem } from '@/api/problem'
import { common } from './common.messages'
import { confirm, notifyDone, notifyProblem } from './feedback'
import t from './kit.messages'
import type { Action } from './table'

/** Asks if the action wants that, runs it and says how it went. Returns whether the rows may have changed. */
export async function perform<Target>(action: Action<Target>, target: Target): Promise<boolean> {
  if (action.confirm && !(await confirm(action.confirm(target), action.label))) return false
  try {
    const work = action.run(target)
    await work
    if (action.done) notifyDone(action.done)
    return work instanceof Promise
  } catch (error) {
    notifyProblem(error)
    return true
  }
}

/** Does one thing to each row in turn, and stops at the first refusal, saying how far it got. */
export async function eachRow<Row>(
  rows: Row[],
  nameOf: (row: Row) => string,
  run: (row: Row) => Promise<unknown>,
): Promise<void> {
  for (const [n, row] of rows.entries()) {
    await run(row).catch((error: unknown) => {
      throw new Error(t('stoppedAt', { name: nameOf(row), n, reason: asProblem(error).message }), { cause: error })
    })
  }
}

/** The actions that delete one row, and the chosen rows. */
export function deleteActions<Row>(
  permission: string,
  pathOf: (row: Row) => string,
  nameOf: (row: Row) => string,
  { deleteAll, deleteNote = '' }: { deleteAll?: (rows: Row[]) => Promise<unknown>; deleteNote?: string },
) {
  const remove = (row: Row) => request('delete', pathOf(row))
  const shared = { label: common('delete'), permission, done: common('deleted') }
  const names = (rows: Row[]) => [...rows.slice(0, 5).map(nameOf), ...(rows.length > 5 ? ['…'] : [])].join(', ')
  const ask = (rows: Row[]) =>
    `${t(rows.length > 1 ? 'askDeleteMany' : 'askDelete', { n: rows.length, names: names(rows) })} ${deleteNote}`.trim()
  const one: Action<Row> = { ...shared, confirm: (row) => ask([row]), run: remove }
  const many: Action<Row[]> = { ...shared, confirm: ask, run: deleteAll ?? ((rows) => eachRow(rows, nameOf, remove)) }
  return { one, many }
}
