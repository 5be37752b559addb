<script setup lang="ts">
import { computed, ref } from 'vue'
import { AppChart, withGaps, type ChartOption } from '@/chart'
import { api, AppDrawer, can, formatNumber, lazy, LoadState, palette, PanelCard, useLoad } from '@/kit'
import t from './screen.messages'

const LossReport = lazy(() => import('./LossReport.vue'))

const hourMs = 3_600_000
/** Samples are at most a minute apart. A wider gap means that no node ran, and is drawn as a gap. */
const gapMs = 150_000

const { data, error, loading, reload } = useLoad(() => api.get('/live/online-rate'), { every: 5000 })
const hours = ref(24)
const spans = [1, 6, 24].map((n) => ({ value: n, label: t('hours', { n }) }))

const curve = computed(() => {
  const points = data.value?.points.map((point) => ({ ...point, at: Date.parse(point.at) })) ?? []
  const since = (points.at(-1)?.at ?? 0) - hours.value * hourMs
  return points
    .filter((point) => point.at >= since)
    .map(({ at, online, total }): [number, number | null] => [at, total ? (100 * online) / total : null])
})

const stretch = ref<[string, string]>(['', ''])
const explaining = ref(false)
function explain(from: number, to: number) {
  stretch.value = [new Date(from).toISOString(), new Date(to).toISOString()]
  explaining.value = true
}
const explainAll = () => explain(curve.value[0]?.[0] ?? Date.now(), curve.value.at(-1)?.[0] ?? Date.now())

/** Where the axis starts: a round figure below the lowest rate, so that a fall of a few points can be seen. */
const floor = computed(() => 10 * Math.floor(Math.min(90, ...curve.value.map(([, rate]) => rate ?? 100)) / 10))

const option = computed<ChartOption>(() => ({
  xAxis: { type: 'time' },
  yAxis: { type: 'value', min: floor.value, max: 100, interval: (100 - floor.value) / 2, axisLabel: { formatter: '{value}%' } },
  tooltip: { valueFormatter: (value) => formatNumber(value as number, 1, '%') },
  series: [
    {
      type: 'line',
      name: t('onlineRate'),
      data: withGaps(curve.value, gapMs),
      showSymbol: true,
      areaStyle: { opacity: 0.12 },
      markArea: {
        itemStyle: { color: palette.value.warning, opacity: 0.2 },
        data: explaining.value ? [[{ xAxis: stretch.value[0] }, { xAxis: stretch.value[1] }]] : [],
      },
    },
  ],
}))
</script>

<template>
  <PanelCard :title="t('onlineRate')" class="online-rate">
    <template #actions>
      <el-button v-if="can('vehicle:list')" link type="primary" :title="t('whyHint')" @click="explainAll">
        {{ t('why') }}
      </el-button>
      <el-segmented v-model="hours" :options="spans" size="small" />
    </template>
    <LoadState :loading :error="data ? undefined : error" @retry="reload">
      <AppChart
        :option
        :label="t('onlineRate')"
        :title="can('vehicle:list') ? t('whyHint') : undefined"
        height="100%"
        :selectable="can('vehicle:list')"
        @select="explain"
      />
    </LoadState>
    <AppDrawer v-model="explaining" :title="t('lossTitle')" :width="660"><LossReport v-model="stretch" /></AppDrawer>
  </PanelCard>
</template>
