import { ElMessage, ElMessageBox } from 'element-plus'
import { asProblem } from '@/api/problem'
import { common } from './common.messages'

export function notifyDone(message = common('done')): void {
  ElMessage({ type: 'success', message, grouping: true, plain: true })
}

export function notifyProblem(error: unknown): void {
  const problem = asProblem(error)
  // After a 401 the sign-in page gives the reason.
  if (problem.status === 401) return
  const causes = problem.errors.map((cause) => cause.message).filter((message) => !problem.message.includes(message))
  ElMessage({
    type: 'error',
    message: [problem.message, ...causes].join(' '),
    grouping: true,
    plain: true,
    showClose: true,
    duration: 8000,
  })
}

/** Asks before a dangerous action. The question names its object, and the button names the action. */
export function confirm(question: string, action = common('confirm')): Promise<boolean> {
  return ElMessageBox.confirm(question, action, {
    type: 'warning',
    confirmButtonText: action,
    confirmButtonClass: 'el-button--danger',
    cancelButtonText: common('cancel'),
    autofocus: false,
  }).then(
    () => true,
    () => false,
  )
}

/** Runs what a user asked for, tells them if it fails (or `done` if it works), and returns whether it worked. */
export async function attempt(work: () => unknown, done?: string): Promise<boolean> {
  try {
    await work()
  } catch (error) {
    notifyProblem(error)
    return false
  }
  if (done) notifyDone(done)
  return true
}
