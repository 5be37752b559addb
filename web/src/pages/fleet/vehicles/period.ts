import { dayjs } from 'element-plus'
import { computed } from 'vue'
import { useUrlState } from '@/kit'

const minuteMs = 60_000

/**
 * The stretch of history that the page shows, kept in its address. Until the user picks one, it is the day of the
 * vehicle's newest report and the whole day before, so that a vehicle which has been parked for a week still shows something.
 */
export function usePeriod(newest: number | null, [fromKey, toKey]: [string, string] = ['from', 'to']) {
  const { state, set } = useUrlState()
  const end = Math.ceil((newest ?? Date.now()) / minuteMs) * minuteMs
  // As texts, so that a change to another part of the address does not count as a new period.
  const from = computed(() => state.value[fromKey] ?? dayjs(end).subtract(1, 'day').startOf('day').toISOString())
  const to = computed(() => state.value[toKey] ?? new Date(end).toISOString())
  return computed({
    get: (): [string, string] => [from.value, to.value],
    set: (period?: [string, string]) => set({ [fromKey]: period?.[0], [toKey]: period?.[1] }),
  })
}
