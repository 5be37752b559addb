import { computed, ref, type Ref } from 'vue'
import { useRoute, useRouter, type LocationQuery } from 'vue-router'

export type UrlState = Record<string, string | undefined>

/** Where the user is, or is on the way to: the address lags behind, and a second change must not undo the first. The router keeps it. */
export const destination: { path: string; query: UrlState } = { path: '', query: {} }

export const stateOf = (query: LocationQuery): UrlState =>
  Object.fromEntries(Object.entries(query).map(([key, value]) => [key, value?.toString()]))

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
  const state = computed(() => stateOf(route.query))
  function set(changes: UrlState) {
    // A delayed change must not pull the user back from another page, nor cancel their way there.
    if (destination.path !== route.path) return
    const query = (destination.query = merge(destination.query, changes))
    void router.replace({ query })
  }
  return { state, set }
}
