<script setup lang="ts">
import { computed, shallowRef } from 'vue'
import { AppChart, type ChartOption } from '@/chart'
import {
  can,
  common,
  DataTable,
  formatNumber,
  isOwnZone,
  ownZone,
  StatTile,
  StatusTag,
  type Column,
  type Filter,
  type Schema,
} from '@/kit'
import t from './distance.messages'

const sums = shallowRef<Schema<'TripDistances'>>()

const otherZone = computed(() => sums.value && !isOwnZone(sums.value.tz))
const km = (value: number) => formatNumber(value, value < 1000 ? 1 : 0, 'km')
const option = computed<ChartOption>(() => ({
  xAxis: { type: 'category', data: sums.value?.days.map((day) => day.date), axisLabel: { formatter: (date) => date.slice(5) } },
  yAxis: { type: 'value', splitNumber: 3 },
  tooltip: { valueFormatter: (value) => km(Number(value)) },
  series: [{ type: 'bar', data: sums.value?.days.map((day) => day.distanceKm), itemStyle: { borderRadius: [3, 3, 0, 0] } }],
}))

const filters: Filter[] = [
  { key: 'days', label: t('days'), type: 'period', days: true },
  { key: 'fleetId', label: common('fleet'), type: 'fleet' },
  { key: 'vin', label: common('vehicle'), type: 'vehicle' },
]
const columns: Column<Schema<'TripVehicleDistance'>>[] = [
  { key: 'vin', label: common('vin'), kind: 'code', link: ({ vin }) => `/fleet/vehicles/${vin}?tab=trips`, width: 180 },
  { key: 'plate', label: common('plate') },
  { key: 'distanceKm', label: t('distance'), kind: 'number', digits: 1, unit: 'km' },
  { key: 'driven', label: t('daysDriven'), kind: 'number', text: ({ days }) => days.filter(Boolean).length },
  { key: 'longest', label: t('longestDay'), kind: 'number', digits: 1, unit: 'km', text: ({ days }) => Math.max(...days) },
]
</script>

<template>
  <DataTable path="/distances" :search="false" :empty-text="t('noVehicles')" :filters :columns @loaded="sums = $event">
    <template #toolbar>
      <StatusTag v-if="sums?.pending" tone="warning">{{ t('pending') }}</StatusTag>
    </template>
    <template #summary>
      <div v-if="sums" class="stack sums">
        <el-alert v-if="otherZone" :closable="false" show-icon>
          <template #title>
            {{ t('otherZone', { zone: sums.tz, own: ownZone }) }}
            <RouterLink v-if="can('setting:edit')" to="/system/settings">{{ t('changeZone') }}</RouterLink>
          </template>
        </el-alert>
        <div class="tiles">
          <StatTile
            :label="t('distance')"
            :value="km(sums.distanceKm)"
            :hint="`${sums.days[0]?.date} – ${sums.days.at(-1)?.date}`"
          />
          <StatTile :label="t('perDay')" :value="km(sums.distanceKm / sums.days.length)" :hint="t('daysIn', { zone: sums.tz })" />
          <StatTile
            :label="t('perVehicle')"
            :value="km(sums.distanceKm / (sums.total || 1))"
            :hint="t('ofVehicles', { n: sums.total })"
          />
        </div>
        <strong>{{ t('daily') }}</strong>
        <AppChart :option :label="t('daily')" height="180px" />
      </div>
    </template>
  </DataTable>
</template>

<style scoped>
.sums {
  padding: 0 12px 12px;
}
</style>
