import { computed, ref, type Ref } from 'vue'
import { useRoute, useRouter } from 'vue-router'

export type UrlState = Record<string, string | undefined>

/** The path that the user is on, or on the way to while its page loads. The router keeps it. */
export const destination = { path: '' }

/**
 * The page's query string as state, so that a view can be bookmarked and shared. `set` changes only the keys given, and
 * drops blank ones. With `local` the state stays out of the address, for a table in a dialog or panel.
 */
export function useUrlState(local = false): { state: Readonly<Ref<UrlState>>; set: (changes: UrlState) => void } {
  const merge = (state: UrlState, changes: UrlState) =>
    Object.fromEntries(Object.entries({ ...state, ...changes }).filter(([, value]) => value))
  if (local) {
    const state = ref<UrlState>({})
    return { state, set: (changes) => (state.value = merge(state.value, changes)) }
  }
  const route = useRoute()
  const router = useRouter()
  const state = computed(() => Object.fromEntries(Object.entries(route.query).map(([key, value]) => [key, value?.toString()])))
  function set(changes: UrlState) {
    // A delayed change must not pull the user back from another page, nor cancel their way there.
    if (destination.path === route.path) void router.replace({ query: merge(state.value, changes) })
  }
  return { state, set }
}
