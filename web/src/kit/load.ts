import { onScopeDispose, ref, shallowRef, watch, watchEffect, type Ref, type ShallowRef } from 'vue'
import { asProblem, type Problem } from '@/api/problem'
import { useVisible } from './tab'

export interface Loaded<Data> {
  data: ShallowRef<Data | undefined>
  error: ShallowRef<Problem | undefined>
  /** True for the first load, and after a source changed; not for a poll. */
  loading: Ref<boolean>
  /** When `data` arrived, in epoch milliseconds. */
  updatedAt: Ref<number | undefined>
  reload: () => Promise<void>
}

/**
 * Loads at once, again when a reactive value that `load` reads before its first await changes, and again when the page
 * comes back to the front. With `every` (ms) it also polls, while it can be seen and is not refused. Only the newest answer counts.
 */
export function useLoad<Data>(load: () => Promise<Data>, { every }: { every?: number } = {}): Loaded<Data> {
  const data = shallowRef<Data>()
  const error = shallowRef<Problem>()
  const loading = ref(true)
  const updatedAt = ref<number>()
  const visible = useVisible()
  let newest = 0
  let timer: number | undefined

  async function reload() {
    const turn = ++newest
    clearTimeout(timer)
    try {
      const answer = await load()
      if (turn !== newest) return
      data.value = answer
      error.value = undefined
      updatedAt.value = Date.now()
    } catch (failure) {
      if (turn !== newest) return
      error.value = asProblem(failure)
      // What is held answers an earlier question.
      if (loading.value) data.value = undefined
    }
    loading.value = false
    if (every && error.value?.passing !== false) timer = setTimeout(() => visible.value && reload(), every)
  }

  watchEffect(() => {
    loading.value = true
    void reload()
  })
  watch(visible, (seen) => seen && reload())
  onScopeDispose(() => {
    newest++
    clearTimeout(timer)
  })
  return { data, error, loading, updatedAt, reload }
}
