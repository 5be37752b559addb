<script setup lang="ts">
import type L from 'leaflet'
import { onBeforeUnmount, ref, shallowRef, watch } from 'vue'
import { api, attempt, DataAge, IconButton, useLoad } from '@/kit'
import { BaseMap, fit, fromMap, gather, toMap, viewBox, type Point } from '@/map'
import t from './live.messages'
import { FleetLayer } from './markers'

/** The vehicles in the user's scope, live. `start` is the first view; without it the map finds the vehicles. */
const props = defineProps<{ fleetId?: number; picked?: string; start?: Point & { zoom: number } }>()
const emit = defineEmits<{ pick: [vin: string]; moved: [view: Point & { zoom: number }] }>()

const pollMs = 2000
const statuses = ['moving', 'idle', 'charging', 'offline', 'alarming'] as const
const map = shallowRef<L.Map>()
const view = ref<{ bbox: string; zoom: number }>()
let layer: FleetLayer | undefined

const ask = (view: { bbox: string; zoom: number }) =>
  api.get('/live/map', { params: { query: { ...view, fleetId: props.fleetId } } })
const { data, error, updatedAt } = useLoad(async () => view.value && ask(view.value), { every: pollMs })
watch([data, () => props.picked], () => data.value && layer?.draw(data.value.clusters, data.value.vehicles, props.picked))

/** Whether the view has yet to be fitted: a wall display may start before its first vehicle reports. */
let unfitted = !props.start
watch(data, () => unfitted && data.value?.total && attempt(showAll))

/** Counts the wishes for a view. Only the latest is followed. */
let wishes = 0

/** A cluster hides how far its vehicles are spread, so this closes in by steps, looking again after each. */
async function showAll() {
  const wish = ++wishes
  unfitted = false
  for (let next = { bbox: '-180,-90,180,90', zoom: 2 }; ;) {
    const { clusters, vehicles } = await ask(next)
    if (!map.value || wish !== wishes) return
    fit(map.value, gather([...clusters, ...vehicles]), Math.min(14, next.zoom + 3))
    unfitted = !clusters.length && !vehicles.length
    if (unfitted || map.value.getZoom() <= next.zoom) return
    next = { bbox: viewBox(map.value), zoom: map.value.getZoom() }
  }
}

function show(point: Point) {
  wishes++
  unfitted = false
  map.value?.setView(toMap(point), Math.max(15, map.value.getZoom()))
}

function look() {
  if (!map.value) return
  const zoom = map.value.getZoom()
  view.value = { bbox: viewBox(map.value), zoom }
  emit('moved', { ...fromMap(map.value.getCenter()), zoom })
}

async function ready(created: L.Map) {
  map.value = created
  layer = new FleetLayer(created, (vin) => emit('pick', vin))
  if (props.start) created.setView(toMap(props.start), props.start.zoom)
  else await attempt(showAll)
  created.on('moveend', look)
  look()
}
watch(
  () => props.fleetId,
  () => attempt(showAll),
)
onBeforeUnmount(() => (map.value = undefined))

defineExpose({ show })
</script>

<template>
  <BaseMap @ready="ready">
    <slot />
    <div class="map-card row map-legend">
      <small v-for="status in statuses" :key="status" class="status-key" :data-status="status">{{ t(status) }}</small>
      <DataAge :at="data && updatedAt" :error />
    </div>
    <template #buttons>
      <IconButton icon="Aim" :label="t('showAll')" @click="attempt(showAll)" />
    </template>
  </BaseMap>
</template>

<style>
.map-card.map-legend {
  gap: 2px 12px;
  max-width: calc(100% - 64px);
  margin-top: auto;
  padding: 4px 4px 4px 10px;
}
</style>
