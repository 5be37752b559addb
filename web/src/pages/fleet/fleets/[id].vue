<script setup lang="ts">
import { api, can, common, DataTable, EmptyState, formatNumber, useLoad, useTabTitle, type Column } from '@/kit'
import ActivityTag from '@/live/ActivityTag.vue'
import words from '@/live/live.messages'
import { activityOf, numberOf, positionOf, type VehicleState } from '@/live/state'
import t from '../fleets.messages'
import vehicleWords from '../vehicles.messages'

const { id } = defineProps<{ id: string }>()
const { data: fleet } = useLoad(async () =>
  can('fleet:list') ? api.get('/fleets/{id}', { params: { path: { id: Number(id) } } }) : undefined,
)
useTabTitle(() => fleet.value?.name ?? common('fleet'))

function positionText(row: VehicleState) {
  const at = positionOf(row)
  return at && `${at.lat.toFixed(4)}, ${at.lon.toFixed(4)}`
}

const columns: Column<VehicleState>[] = [
  { key: 'vin', label: common('vin'), kind: 'code', width: 180, link: (row) => `/fleet/vehicles/${row.vin}` },
  { key: 'plate', label: common('plate'), width: 110 },
  { key: 'status', label: common('status') },
  { key: 'speed', label: words('field.speed'), width: 90, text: (row) => formatNumber(numberOf(row, 'speed'), 0, 'km/h') },
  { key: 'soc', label: words('field.soc'), width: 150 },
  { key: 'range', label: words('field.range'), width: 90, text: (row) => formatNumber(numberOf(row, 'range'), 0, 'km') },
  { key: 'position', label: t('position'), kind: 'code', width: 180, text: positionText },
  { key: 'lastSeenAt', label: vehicleWords('lastSeenAt'), kind: 'ago' },
]
</script>

<template>
  <DataTable
    :path="`/fleets/${encodeURIComponent(id)}/state`"
    row-key="vin"
    :columns
    :page-size="100"
    :every="3000"
    :search="false"
    no-export
  >
    <template #toolbar>
      <el-button @click="$router.push({ path: '/fleet/vehicles', query: { fleetId: id } })">{{ t('manage') }}</el-button>
    </template>
    <template #cell-status="{ row }"><ActivityTag :activity="activityOf(row)" /></template>
    <template #cell-soc="{ row }">
      <el-progress v-if="numberOf(row, 'soc') !== undefined" :percentage="Math.round(numberOf(row, 'soc') ?? 0)" />
    </template>
    <template #empty>
      <EmptyState icon="Van" :text="t('empty')">
        <el-button @click="$router.push('/fleet/vehicles')">{{ t('allVehicles') }}</el-button>
      </EmptyState>
    </template>
  </DataTable>
</template>
