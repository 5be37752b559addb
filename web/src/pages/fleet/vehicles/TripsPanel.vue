<script setup lang="ts">
import { computed, shallowRef } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { api, DataTable, formatDuration, formatNumber, StatusTag, type Action, type Column, type Query, type Schema } from '@/kit'
import t from '../distance.messages'
import HistoryBar from './HistoryBar.vue'
import { usePeriod } from './period'

type Trip = Schema<'Trip'> & { stop?: Schema<'TripStop'> }

const props = defineProps<{ vin: string; newest: number | null }>()
// A replay narrows the track to one trip. The list has a period of its own, so the others are still there afterwards.
const period = usePeriod(props.newest, ['tripsFrom', 'tripsTo'])
const route = useRoute()
const router = useRouter()

/** The server gives all of a period's trips at once; the table pages them here, newest first. */
const found = shallowRef<Schema<'Trips'>>()
async function load({ page, size, from, to }: Query) {
  const query = { from: String(from), to: String(to) }
  const reply = await api.get('/vehicles/{vin}/trips', { params: { path: { vin: props.vin }, query } })
  const trips: Trip[] = reply.items.map((trip, index) => ({ ...trip, stop: reply.stops[index] })).reverse()
  return { all: reply, items: trips.slice((Number(page) - 1) * Number(size), Number(page) * Number(size)), total: trips.length }
}
const totalKm = computed(() => found.value?.items.reduce((sum, trip) => sum + trip.distanceKm, 0))

const length = (span: { startedAt: string; endedAt: string }) => Date.parse(span.endedAt) - Date.parse(span.startedAt)
function stopText({ stop }: Trip) {
  if (!stop) return undefined
  const [time, gained] = [formatDuration(length(stop)), stop.socGained ?? 0]
  return gained >= 1 ? t('charged', { time, soc: formatNumber(gained, 0, '%') }) : time
}

const columns: Column<Trip>[] = [
  { key: 'startedAt', label: t('started'), kind: 'time' },
  { key: 'endedAt', label: t('ended'), kind: 'time', width: 176 },
  { key: 'duration', label: t('duration'), text: (trip) => formatDuration(length(trip)), width: 100 },
  { key: 'distanceKm', label: t('distance'), kind: 'number', digits: 1, unit: 'km' },
  {
    key: 'average',
    label: t('average'),
    kind: 'number',
    unit: 'km/h',
    text: (trip) => (length(trip) ? (trip.distanceKm * 3_600_000) / length(trip) : null),
    width: 130,
  },
  { key: 'maxSpeed', label: t('fastest'), kind: 'number', unit: 'km/h' },
  { key: 'socUsed', label: t('socUsed'), kind: 'number', digits: 1, unit: '%' },
  { key: 'stop', label: t('stop'), text: stopText, width: 160 },
]
const actions: Action<Trip>[] = [
  {
    label: t('replay'),
    run: (trip) => void router.push({ query: { ...route.query, tab: 'track', from: trip.startedAt, to: trip.endedAt } }),
  },
]
</script>

<template>
  <DataTable
    :query="{ from: period[0], to: period[1] }"
    :path="`/vehicles/${vin}/trips`"
    row-key="startedAt"
    :search="false"
    :empty-text="t('noTrips')"
    :load
    @loaded="found = $event?.all"
    :columns
    :actions
    no-export
    embedded
  >
    <template #bar>
      <HistoryBar v-model="period">
        <strong v-if="found">{{ t('trips', { n: found.items.length }) }} · {{ formatNumber(totalKm, 1, 'km') }}</strong>
        <StatusTag v-if="found?.next" tone="warning">{{ t('more') }}</StatusTag>
      </HistoryBar>
    </template>
  </DataTable>
</template>

<style scoped>
.table-bar {
  flex: 1 1 330px;
  padding: 0;
}
</style>
