<script setup lang="ts">
import { computed } from 'vue'
import { AppChart, withGaps, type ChartOption } from '@/chart'
import { api, formatNumber, LoadState, palette, useLoad, useUrlState } from '@/kit'
import { fieldName, fieldUnit, formatField } from '@/live/telemetry'
import HistoryBar from './HistoryBar.vue'
import { usePeriod } from './period'
import t from './vehicle.messages'

const props = defineProps<{ vin: string; newest: number | null }>()
const period = usePeriod(props.newest)
const url = useUrlState()
const fieldList = computed(() => url.state.value.fields ?? 'speed,soc')
const fields = computed({ get: () => fieldList.value.split(','), set: (fields) => url.set({ fields: fields.join(',') }) })

const { data, error, loading, reload } = useLoad(() => {
  const query = { from: period.value[0], to: period.value[1], fields: fields.value }
  return api.get('/vehicles/{vin}/curves', { params: { path: { vin: props.vin }, query } })
})

/** A pause far beyond the usual one between two points. A line across it would show values that nobody reported. */
function silenceMs(points: number[][]): number {
  const steps = points
    .slice(1)
    .map(([at = 0], index) => at - (points[index]?.[0] ?? at))
    .sort((a, b) => a - b)
  return Math.max(600_000, 20 * (steps[Math.floor(steps.length / 2)] ?? 0))
}

/** A chart for each field, since their units differ, all over the same stretch of time. */
const charts = computed(() => {
  const all = data.value?.series ?? []
  const ends = all.flatMap(({ points }) => [points[0]?.[0] ?? [], points.at(-1)?.[0] ?? []].flat())
  const { primary, blue, warning, violet } = palette.value
  return all.map(({ field, points }, index) => {
    const option: ChartOption = {
      color: [primary, blue, warning, violet][index % 4],
      grid: { left: 56, right: 20 },
      xAxis: { type: 'time', min: Math.min(...ends), max: Math.max(...ends) },
      yAxis: { type: 'value', scale: true, splitNumber: 3 },
      tooltip: { valueFormatter: (value) => formatField(field, value) },
      series: [
        {
          type: 'line',
          name: fieldName(field),
          data: withGaps(points as [number, number][], silenceMs(points)),
          showSymbol: true,
          areaStyle: { opacity: 0.08, origin: 'start' },
        },
      ],
    }
    return { field, option, empty: !points.length }
  })
})

const zoomTo = (from: number, to: number) => (period.value = [new Date(from).toISOString(), new Date(to).toISOString()])
</script>

<template>
  <section class="panel">
    <HistoryBar v-model="period" :vin>
      <el-select
        v-model="fields"
        multiple
        filterable
        :multiple-limit="8"
        collapse-tags
        :max-collapse-tags="3"
        :aria-label="t('fields')"
      >
        <el-option
          v-for="field in new Set([...(data?.fields ?? []), ...fields])"
          :key="field"
          :value="field"
          :label="fieldName(field)"
        />
      </el-select>
    </HistoryBar>
    <LoadState :loading :error :empty="!data?.reports" :empty-text="t('noReports')" @retry="reload">
      <figure v-for="{ field, option, empty } in charts" :key="field">
        <figcaption>
          <strong>{{ fieldName(field) }}</strong>
          <span class="muted">{{ empty ? t('noValues') : fieldUnit(field) }}</span>
        </figcaption>
        <AppChart v-if="!empty" :option :label="fieldName(field)" height="190px" selectable @select="zoomTo" />
      </figure>
      <small class="muted">{{ t('zoomHint', { count: formatNumber(data?.reports) }) }}</small>
    </LoadState>
  </section>
</template>

<style scoped>
.el-select {
  width: 320px;
}
figure {
  margin: 0;
  padding: 10px 0;
  border-top: 1px solid var(--line);
}
figcaption {
  display: flex;
  gap: 8px;
  padding: 0 16px;
}
small {
  padding: 0 16px 12px;
}
</style>
