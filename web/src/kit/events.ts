import { createParser } from 'eventsource-parser'
import { ref, shallowRef, toValue, watch, type MaybeRefOrGetter } from 'vue'
import { asProblem, Problem } from '@/api/problem'
import { apiBase, send } from '@/api/send'
import { common } from './common.messages'
import { useVisible } from './tab'

/** By event name; an event without a name is "message". A handler gets the parsed JSON. */
type Handlers = Record<string, (data: never) => void>

const longestPauseMs = 15_000

/**
 * Follows a stream of server-sent events while the page can be seen, since a browser has only six connections to a host.
 * It reconnects by itself, unless the server refused for good. An undefined path follows nothing.
 * A connection that is silent for `silenceMs` is taken for dead.
 */
export function useEvents(
  path: MaybeRefOrGetter<string | undefined>,
  handlers: Handlers,
  { onOpen, silenceMs = 90_000 }: { onOpen?: () => void; silenceMs?: number } = {},
) {
  const error = shallowRef<Problem>()
  const updatedAt = ref<number>()
  const visible = useVisible()

  async function read(path: string, stopped: AbortSignal) {
    const silent = new AbortController()
    let watchdog = setTimeout(() => silent.abort(), silenceMs)
    // EventSource could send neither a header nor the reason for a refusal.
    const headers = { Accept: 'text/event-stream', 'X-Background': '1' }
    const response = await send(new Request(apiBase + path, { headers, signal: AbortSignal.any([stopped, silent.signal]) }))
    error.value = undefined
    onOpen?.()
    const parser = createParser({
      onEvent({ event = 'message', data }) {
        updatedAt.value = Date.now()
        handlers[event]?.((data ? JSON.parse(data) : undefined) as never)
      },
    })
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader()
    for (;;) {
      const chunk = await reader?.read().catch(() => undefined)
      clearTimeout(watchdog)
      if (!chunk || chunk.done) throw new Problem(0, 'unreachable', common('unreachable'))
      watchdog = setTimeout(() => silent.abort(), silenceMs)
      parser.feed(chunk.value)
    }
  }

  async function follow(path: string, stopped: AbortSignal) {
    for (let pause = 1000; !stopped.aborted; pause = Math.min(2 * pause, longestPauseMs)) {
      const failure = asProblem(await read(path, stopped).catch((failure: unknown) => failure))
      if (stopped.aborted) return
      if (!error.value) pause = 1000
      error.value = failure
      if (!failure.passing) return
      // The jitter spreads the return of all screens after a restart.
      await new Promise((resolve) => setTimeout(resolve, pause * (0.5 + Math.random())))
    }
  }

  watch(
    () => (visible.value ? toValue(path) : undefined),
    (path, _, onCleanup) => {
      if (!path) return
      const stop = new AbortController()
      onCleanup(() => stop.abort())
      void follow(path, stop.signal)
    },
    { immediate: true },
  )
  return { error, updatedAt }
}
