import { useRafFn } from '@vueuse/core'
import { computed, ref, watch, type Ref } from 'vue'
import { useVisible, type Got } from '@/kit'

export type TrackPoint = Got<'/vehicles/{vin}/track'>['points'][number]

/** Playing jumps over a stop or a silence that would keep the viewer waiting for longer than this. */
const longestWaitMs = 5000

/** A moment on a track, which can be set or left to run `pace` times as fast as life. */
export function useReplay(points: Ref<TrackPoint[]>) {
  const first = computed(() => points.value[0]?.ts ?? 0)
  const last = computed(() => points.value.at(-1)?.ts ?? 0)
  const time = ref(0)
  const pace = ref(60)

  /** The last point at or before `time`, and how far the vehicle has come from it to the next, from 0 to 1. */
  const place = computed(() => {
    const index = Math.max(
      0,
      points.value.findLastIndex((point) => point.ts <= time.value),
    )
    const [from, to] = [points.value[index], points.value[index + 1]]
    return { index, from, to, share: from && to ? Math.max(0, time.value - from.ts) / (to.ts - from.ts || 1) : 0 }
  })

  const clock = useRafFn(
    ({ delta }) => {
      const { from, to } = place.value
      const standing = from && to && !from.speed && (to.ts - time.value) / pace.value > longestWaitMs
      time.value = Math.min(last.value, Math.round(standing ? to.ts : time.value + delta * pace.value))
      if (time.value >= last.value) clock.pause()
    },
    { immediate: false, fpsLimit: 30 },
  )

  function toggle() {
    if (clock.isActive.value) return clock.pause()
    if (time.value >= last.value) time.value = first.value
    clock.resume()
  }

  watch(points, () => (time.value = first.value), { immediate: true })
  watch([points, useVisible()], clock.pause)
  return { first, last, time, pace, place, playing: clock.isActive, toggle }
}
