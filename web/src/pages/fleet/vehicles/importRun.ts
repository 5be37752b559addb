import { useSessionStorage, useTimeoutPoll } from '@vueuse/core'
import { computed, ref, shallowRef } from 'vue'
import { api, asProblem, saveFile, upload, type Problem, type Schema } from '@/kit'

/** Starts an import and follows it, also across a reload: only this browser holds the token for its secrets. */
export function useImport(onImported: () => void) {
  const unfinished = useSessionStorage<{ id?: number; secretsToken?: string }>('odograph.import', {})
  const result = shallowRef<Schema<'VehicleImport'>>()
  const problem = shallowRef<Problem>()
  const uploading = ref(false)
  const poll = useTimeoutPoll(look, 500, { immediate: false, immediateCallback: true })
  if (unfinished.value.id) poll.resume()

  async function look() {
    const { id } = unfinished.value
    if (!id) return poll.pause()
    try {
      result.value = await api.get('/vehicles/import/{id}', { params: { path: { id } } })
      problem.value = undefined
    } catch (error) {
      problem.value = asProblem(error)
      if (!problem.value.passing) forget()
      return
    }
    if (result.value.state === 'running') return
    poll.pause()
    if (result.value.dryRun || !result.value.secrets) unfinished.value = {}
    if (result.value.state === 'done' && !result.value.dryRun) onImported()
  }

  function forget() {
    unfinished.value = {}
    result.value = undefined
  }

  const busy = computed(() => uploading.value || result.value?.state === 'running')
  const secretsWait = computed(() => result.value?.state === 'done' && Boolean(unfinished.value.secretsToken))

  /** Drops the verdict on the last file, unless there is more to come of it. */
  function dismiss() {
    if (busy.value || secretsWait.value) return
    result.value = problem.value = undefined
  }

  async function start(file: File, query: Record<string, unknown>) {
    forget()
    problem.value = undefined
    uploading.value = true
    try {
      const started = await upload<Schema<'VehicleStartedImport'>>('/vehicles/import', file, { query })
      unfinished.value = { id: started.id, secretsToken: started.secretsToken }
      result.value = started
      poll.resume()
    } catch (error) {
      problem.value = asProblem(error)
    }
    uploading.value = false
  }

  async function downloadSecrets() {
    const { id = 0, secretsToken = '' } = unfinished.value
    const file = await api.post('/vehicles/import/{id}/secrets', {
      params: { path: { id } },
      body: { secretsToken },
      parseAs: 'blob',
    })
    saveFile(file, `vehicle-secrets-${id}.csv`)
    unfinished.value = {}
  }

  return { result, problem, start, dismiss, downloadSecrets, busy, secretsWait }
}
