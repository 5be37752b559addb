<script setup lang="ts">
import { useElementSize } from '@vueuse/core'
import { computed, ref, shallowRef, useTemplateRef, watch } from 'vue'
import { LoadState, palette, useLoad } from '@/kit'
import type { Chart, ChartOption } from './echarts'

/** An ECharts chart in the console's theme. With `selectable`, dragging across it picks a stretch of the x axis. */
const props = withDefaults(defineProps<{ option: ChartOption; label: string; height?: string; selectable?: boolean }>(), {
  height: '240px',
})
const emit = defineEmits<{ select: [from: number, to: number] }>()

// ECharts is the largest script of all, so the rest of a page does not wait for it.
const { data: echarts, loading, error } = useLoad(() => import('./echarts'))
const reloadPage = () => location.reload()
const element = useTemplateRef('element')
const size = useElementSize(element)
const chart = shallowRef<Chart>()
const hasRoom = computed(() => size.width.value > 0 && size.height.value > 0)

watch([echarts, hasRoom, palette], (_, __, onCleanup) => {
  if (!echarts.value || !hasRoom.value || !element.value) return
  const created = (chart.value = echarts.value.createChart(element.value))
  onCleanup(() => {
    chart.value = undefined
    created.dispose()
  })
})
watch([chart, () => props.option], () => chart.value && echarts.value?.draw(chart.value, props.option))
watch([size.width, size.height], () => hasRoom.value && chart.value?.resize())

/** Both ends of a drag, in pixels from the left. */
const drag = ref<{ start: number; end: number }>()
const shortestDrag = 4
const pixelOf = (event: PointerEvent) => event.clientX - (element.value?.getBoundingClientRect().left ?? 0)

function begin(event: PointerEvent) {
  if (!props.selectable) return
  drag.value = { start: pixelOf(event), end: pixelOf(event) }
  element.value?.setPointerCapture(event.pointerId)
}

function finish() {
  const { start = 0, end = 0 } = drag.value ?? {}
  drag.value = undefined
  if (Math.abs(end - start) < shortestDrag) return
  const valueAt = (pixel: number) => Number(chart.value?.convertFromPixel({ xAxisIndex: 0 }, pixel))
  emit('select', valueAt(Math.min(start, end)), valueAt(Math.max(start, end)))
}
</script>

<template>
  <div class="app-chart" :class="{ selectable }" :style="{ height }" role="img" :aria-label="label" :aria-busy="loading">
    <LoadState v-if="error" :error @retry="reloadPage" />
    <div
      v-else
      ref="element"
      @pointerdown="begin"
      @pointermove="drag && (drag.end = pixelOf($event))"
      @pointerup="finish"
      @pointercancel="drag = undefined"
    />
    <i v-if="drag" :style="{ left: `${Math.min(drag.start, drag.end)}px`, width: `${Math.abs(drag.end - drag.start)}px` }" />
  </div>
</template>

<style>
.app-chart {
  position: relative;
  overflow: hidden;
}
.app-chart > div {
  position: absolute;
  inset: 0;
}
.app-chart.selectable canvas {
  cursor: col-resize;
  touch-action: pan-y;
}
.app-chart > i {
  position: absolute;
  inset-block: 0;
  background: color-mix(in srgb, var(--el-color-primary) 18%, transparent);
  pointer-events: none;
}
</style>
