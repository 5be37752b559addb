<script setup lang="ts">
import 'leaflet/dist/leaflet.css'
import { useResizeObserver } from '@vueuse/core'
import L from 'leaflet'
import { onBeforeUnmount, onMounted, ref, shallowRef, useTemplateRef, watch } from 'vue'
import { can, display, IconButton, palette, StatusTag } from '@/kit'
import TilePicker from './TilePicker.vue'
import { LandLayer } from './land'
import t from './map.messages'

/** Fills its parent, or `height`. Draw on the map that `ready` hands over, through geo.ts. The slot lies over the top left. */
const props = defineProps<{
  height?: string
  /** The first view is still being looked for, so the world's tiles would be fetched for nothing. */
  searching?: boolean
}>()
const emit = defineEmits<{ ready: [map: L.Map] }>()

const element = useTemplateRef('element')
const map = shallowRef<L.Map>()
const land = new LandLayer({ zIndex: 0, maxZoom: 19 })
const { mapTileUrl, mapAttribution } = display
const tilesFail = ref(false)

function addTiles(to: L.Map) {
  L.tileLayer(mapTileUrl, { maxZoom: 19, className: 'map-tiles' })
    .on('tileload', () => (tilesFail.value = false))
    .on('tileerror', () => {
      tilesFail.value = true
      land.addTo(to)
    })
    .addTo(to)
}

/** A map in a dialog or a hidden tab has no size at first, and could not be fitted to anything. */
function start() {
  if (!element.value?.clientWidth) return
  if (map.value) return void map.value.invalidateSize()
  // Leaflet's zoom animation and its own resizing end on timers that outlive a removed map, and then throw.
  const options = {
    zoomControl: false,
    trackResize: false,
    attributionControl: false,
    minZoom: 1,
    maxZoom: 19,
    zoomAnimation: false,
    fadeAnimation: false,
  }
  const created = L.map(element.value, options).setView([25, 60], 2)
  L.control.scale({ imperial: false, position: 'bottomright' }).addTo(created)

  map.value = created
  emit('ready', created)
}

watch(
  () => (props.searching ? undefined : map.value),
  (placed) => placed && (mapTileUrl ? addTiles(placed) : land.addTo(placed)),
  { once: true, flush: 'post' },
)
onMounted(start)
useResizeObserver(element, start)
watch(palette, () => land.redraw())
onBeforeUnmount(() => map.value?.remove())
</script>

<template>
  <div class="base-map" :style="{ height }" :aria-busy="searching">
    <div ref="element" class="map-canvas" role="application" :aria-label="t('map')" />
    <div class="map-overlay"><slot /></div>
    <div class="map-buttons">
      <IconButton icon="Plus" :label="t('zoomIn')" @click="map?.zoomIn()" />
      <IconButton icon="Minus" :label="t('zoomOut')" @click="map?.zoomOut()" />
      <slot name="buttons" />
      <TilePicker v-if="can('setting:edit')" />
    </div>
    <StatusTag v-if="tilesFail" class="map-credit" tone="warning">{{ t('tilesFail') }}</StatusTag>
    <small v-else-if="mapTileUrl && mapAttribution" class="map-credit">{{ mapAttribution }}</small>
  </div>
</template>

<style>
.base-map {
  position: relative;
  height: 100%;
  min-height: 240px;
  isolation: isolate;
}
.base-map .map-canvas {
  position: absolute;
  z-index: 0;
  inset: 0;
  background: var(--map-sea);
  font: inherit;
}
.dark .map-tiles {
  filter: invert(1) hue-rotate(180deg) brightness(0.85) saturate(0.45);
}
.map-overlay {
  position: absolute;
  inset: 10px 54px 10px 10px;
  display: flex;
  flex-direction: column;
  align-items: start;
  gap: 8px;
  pointer-events: none;
}
.map-overlay > * {
  max-width: 100%;
  pointer-events: auto;
}
/* A surface that floats over a map. */
.map-card,
.map-buttons,
.base-map .leaflet-tooltip {
  border: 1px solid var(--line);
  border-radius: var(--radius);
  background: var(--surface);
  box-shadow: 0 2px 8px #0000001a;
  color: var(--text);
}
.map-card {
  padding: 8px 12px;
}
.map-buttons {
  position: absolute;
  top: 10px;
  right: 10px;
  display: grid;
}
.base-map .map-credit {
  position: absolute;
  right: 4px;
  bottom: 4px;
  padding: 0 6px;
  background: var(--surface);
}
.base-map .leaflet-tooltip::before {
  display: none;
}
.base-map .leaflet-control-scale {
  margin: 0 10px 26px 0;
}
.base-map .leaflet-control-scale-line {
  border-width: 0 1px 1px;
  border-color: var(--muted);
  background: color-mix(in srgb, var(--surface) 70%, transparent);
  color: var(--text);
  font-size: 11px;
  text-shadow: none;
}
</style>
