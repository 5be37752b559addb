<script setup lang="ts">
import type L from 'leaflet'
import { onBeforeUnmount, ref, shallowRef, watch } from 'vue'
import { attempt, DataAge, IconButton } from '@/kit'
import { BaseMap, fit, fromMap, gather, toMap, type Point } from '@/map'
import { useFleetLayer, viewOf } from './fleetLayer'
import t from './live.messages'

/** The vehicles in the user's scope, live. `start` is the first view; without it the map finds the vehicles. */
const props = defineProps<{ fleetId?: number; picked?: string; start?: Point & { zoom: number } }>()
const emit = defineEmits<{ pick: [vin: string]; moved: [view: Point & { zoom: number }] }>()

const statuses = ['moving', 'idle', 'charging', 'offline', 'alarming'] as const
const map = shallowRef<L.Map>()
const { data, error, updatedAt, ask, follow } = useFleetLayer(props, (vin) => emit('pick', vin))
const searching = ref(!props.start)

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
    next = viewOf(map.value)
  }
}

function show(point: Point) {
  wishes++
  unfitted = false
  map.value?.setView(toMap(point), Math.max(15, map.value.getZoom()))
}

async function ready(created: L.Map) {
  map.value = created
  if (props.start) created.setView(toMap(props.start), props.start.zoom)
  else await attempt(showAll)
  searching.value = false
  if (!map.value) return // the page was closed meanwhile
  const tell = () => emit('moved', { ...fromMap(created.getCenter()), zoom: created.getZoom() })
  follow(created.on('moveend', tell))
  tell()
}
watch(
  () => props.fleetId,
  () => attempt(showAll),
)
onBeforeUnmount(() => (map.value = undefined))

defineExpose({ show })
</script>

<template>
  <BaseMap :searching @ready="ready">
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
