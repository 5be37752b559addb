import { common } from '@/kit/common.messages'
import { language } from '@/kit/messages'
import { Problem } from './problem'

export const apiBase = '/api/v1'

/** How requests are signed, and who hears that they no longer are. */
export const login: {
  /** A wall display's token. Everyone else is known by a cookie that scripts cannot read. */
  token?: string
  onEnded?: (reason: Problem) => void
} = {}

/** A user who has not touched the page for this long is not the cause of its requests. */
const attentionMs = 10_000
let touchedAt = Date.now()
for (const type of ['pointerdown', 'keydown', 'wheel']) {
  addEventListener(type, () => (touchedAt = Date.now()), { capture: true, passive: true })
}

/** How many requests that may have changed something have ended. */
export let writes = 0

/** The last write that got no answer. Sent again it keeps its key, so it cannot take effect twice. */
let unanswered: { write: string; key: string } | undefined

async function idempotencyKey(request: Request): Promise<{ write: string; key: string } | undefined> {
  const json = request.headers.get('Content-Type') === 'application/json'
  if (request.method === 'GET' || !json) return undefined
  const write = `${request.method} ${request.url} ${await request.clone().text()}`
  // randomUUID exists only on https and localhost.
  return unanswered?.write === write ? unanswered : { write, key: crypto.getRandomValues(new Uint32Array(4)).join('-') }
}

/** Sends a request as the console's user, and throws a Problem unless it succeeds. */
export async function send(request: Request): Promise<Response> {
  request.headers.set('Accept-Language', language.value)
  if (login.token) request.headers.set('Authorization', `Bearer ${login.token}`)
  if (request.method === 'GET' && Date.now() - touchedAt > attentionMs) request.headers.set('X-Background', '1')
  const attempt = await idempotencyKey(request)
  if (attempt) request.headers.set('Idempotency-Key', attempt.key)

  const response = await fetch(request).catch(() => undefined)
  if (request.method !== 'GET') writes++
  if (attempt) unanswered = !response || response.status === 502 || response.status === 504 ? attempt : undefined
  if (!response) throw new Problem(0, 'unreachable', common('unreachable'))
  if (response.ok) return response

  const problem = await Problem.of(response)
  if (problem.status === 401 && !login.token) login.onEnded?.(problem)
  throw problem
}
