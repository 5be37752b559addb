<script setup lang="ts">
import { computed, useTemplateRef } from 'vue'
import { can, FieldInput, PanelCard, useUrlState } from '@/kit'
import FleetMap from '@/live/FleetMap.vue'
import type { Point } from '@/map'
import MapCard from './MapCard.vue'
import t from './map.messages'

// The address holds the view, as at=lat,lon,zoom, the fleet and the picked vehicle.
const { state, set } = useUrlState()
const [lat = NaN, lon = NaN, zoom = NaN] = state.value.at?.split(',').map(Number) ?? []
const start = Number.isFinite(lat + lon + zoom) ? { lat, lon, zoom } : undefined
const fleetId = computed(() => Number(state.value.fleetId) || undefined)
const remember = (view: Point & { zoom: number }) => set({ at: `${view.lat.toFixed(5)},${view.lon.toFixed(5)},${view.zoom}` })

const map = useTemplateRef('map')
/** A vehicle that was clicked is in view already; one that was named has to be flown to. */
let clicked = start && state.value.vin
function pick(vin: string) {
  clicked = vin
  set({ vin })
}
const goTo = (at: Point) => clicked !== state.value.vin && map.value?.show(at)
</script>

<template>
  <PanelCard class="fill" flush>
    <FleetMap ref="map" :start :fleet-id :picked="state.vin" @pick="pick" @moved="remember">
      <div class="row map-filters">
        <FieldInput
          :input="{ key: 'vin', label: t('find'), placeholder: t('find'), type: 'vehicle' }"
          :model-value="state.vin"
          :aria-label="t('find')"
          @update:model-value="set({ vin: $event })"
        />
        <FieldInput
          v-if="can('fleet:list')"
          :input="{ key: 'fleetId', label: t('allFleets'), placeholder: t('allFleets'), type: 'fleet' }"
          :model-value="fleetId"
          :aria-label="t('allFleets')"
          @update:model-value="set({ fleetId: $event?.toString() })"
        />
      </div>
      <MapCard v-if="state.vin" :key="state.vin" :vin="state.vin" @located="goTo" @close="set({ vin: undefined })" />
    </FleetMap>
  </PanelCard>
</template>

<style scoped>
.map-filters > * {
  width: 180px;
}
.map-filters > :first-child {
  width: 280px;
  max-width: 100%;
}
</style>
