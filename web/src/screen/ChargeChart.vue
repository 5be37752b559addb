<script setup lang="ts">
import { computed } from 'vue'
import { AppChart, type ChartOption } from '@/chart'
import { palette } from '@/kit'
import t from './screen.messages'

/** Vehicles in bands of ten points of charge, from 0. */
const { bands } = defineProps<{ bands: number[] }>()
const option = computed<ChartOption>(() => {
  const { danger, warning, primary } = palette.value
  const bars = bands.map((value, band) => ({
    value,
    itemStyle: { color: [danger, warning][band] ?? primary, borderRadius: [3, 3, 0, 0] },
  }))
  return {
    xAxis: {
      type: 'category',
      data: bands.map((_, band) => `${10 * band}–${10 * band + 10}%`),
      axisLabel: { formatter: (_, band) => `${10 * band}%` },
    },
    yAxis: { type: 'value', minInterval: 1, splitNumber: 3 },
    series: [{ type: 'bar', data: bars, barCategoryGap: '25%' }],
  }
})
</script>

<template>
  <AppChart :option :label="t('charge')" height="100%" />
</template>
