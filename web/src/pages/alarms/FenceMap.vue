<script setup lang="ts">
import L from 'leaflet'
import { ref, shallowRef, watch, watchEffect } from 'vue'
import { api, can, palette, type Schema } from '@/kit'
import { useFleetLayer } from '@/live/fleetLayer'
import { BaseMap, fit, fromMap, gather, pathToMap, toMap, type Point } from '@/map'

type Fence = Schema<'AlarmFence'>
export type Outline = Pick<Fence, 'shape' | 'points' | 'radius'> & { id?: number }

/** Shows fences, and edits the draft. Outlines are WGS-84: only a point that the user places goes through `fromMap`. */
const props = defineProps<{ fences?: Fence[] }>()
const draft = defineModel<Outline | undefined>('draft')
const map = shallowRef<L.Map>()
/** Without tiles, the vehicles that stand there are all that shows where a depot is. */
const vehicles = useFleetLayer()
const [saved, drawn] = [L.layerGroup(), L.layerGroup()]
/** The longitude whose copy of the world is drawn on. */
const near = shallowRef(0)

function layerOf({ shape, points, radius = 0 }: Outline, style: L.PathOptions): L.Circle | L.Polygon {
  const path = pathToMap(points, near.value)
  return shape === 'circle' && path[0] ? L.circle(path[0], { ...style, radius }) : L.polygon(path, style)
}

const extent = ({ points, radius = 0 }: Outline): Point[] =>
  points.flatMap(({ lat, lon }) => [-1, 1].map((side) => ({ lat: lat + (side * radius) / 111_320, lon })))

function show(outlines: Outline[]) {
  if (map.value) fit(map.value, gather(outlines.flatMap(extent)), 17)
}

/** With no fence to show, the map opens where the vehicles are. */
async function showVehicles() {
  const found = can('vehicle:list') && (await api.get('/live/map', { params: { query: { zoom: 8 } } }).catch(() => undefined))
  if (found && map.value && !draft.value) fit(map.value, gather([...found.clusters, ...found.vehicles]), 13)
}

const searching = ref(true)
watch([map, () => props.fences], async () => {
  if (!map.value || !props.fences || !searching.value) return
  if (props.fences.length && !draft.value) show(props.fences)
  else await showVehicles()
  searching.value = false
})

watchEffect(() => {
  saved.clearLayers()
  for (const fence of props.fences ?? []) {
    if (fence.id === draft.value?.id) continue
    const name = Object.assign(document.createElement('span'), { textContent: fence.name })
    layerOf(fence, { color: palette.value.primary, weight: 2, className: 'fence' })
      .bindTooltip(name, { sticky: true })
      .addTo(saved)
  }
})

function handle(at: L.LatLng, moved: (to: L.LatLng) => Outline, shape: L.Layer): L.Marker {
  const marker = L.marker(at, { draggable: true, icon: L.divIcon({ className: 'fence-handle', iconSize: [14, 14] }) })
  const preview = () => {
    drawn.removeLayer(shape)
    shape = layerOf(moved(marker.getLatLng()), draftStyle()).addTo(drawn)
  }
  return marker
    .on('drag', preview)
    .on('dragend', () => (draft.value = moved(marker.getLatLng())))
    .addTo(drawn)
}

const draftStyle = (): L.PathOptions => ({ color: palette.value.warning, weight: 2, dashArray: '6 4', interactive: false })
const radiusTo = (centre: Point, edge: L.LatLng) => Math.max(10, Math.round(toMap(centre, edge.lng).distanceTo(edge)))

watchEffect(() => {
  drawn.clearLayers()
  const outline = draft.value
  if (!outline?.points[0]) return
  const { points, radius } = outline
  const centre = outline.points[0]
  const shape = layerOf(outline, draftStyle()).addTo(drawn)
  pathToMap(points, near.value).forEach((at, index) => {
    const corner = handle(
      at,
      (to) => ({ ...outline, points: points.map((point, i) => (i === index ? fromMap(to) : point)) }),
      shape,
    )
    if (outline.shape === 'polygon')
      corner.on('click', () => (draft.value = { ...outline, points: points.filter((_, i) => i !== index) }))
    else if (radius)
      handle(L.latLng(at.lat, at.toBounds(2 * radius).getEast()), (to) => ({ ...outline, radius: radiusTo(centre, to) }), shape)
  })
})

/** A new corner follows the last while a polygon is drawn, and goes into the nearest edge of one that is edited. */
function placeFor(outline: Outline, at: L.LatLng, on: L.Map): number {
  if (!outline.id) return outline.points.length
  const corners = pathToMap(outline.points, at.lng).map((corner) => on.project(corner))
  const gaps = corners.map((corner, i) =>
    L.LineUtil.pointToSegmentDistance(on.project(at), corner, corners[i + 1] ?? corners[0] ?? corner),
  )
  return gaps.indexOf(Math.min(...gaps)) + 1
}

function click(at: L.LatLng, on: L.Map) {
  const outline = draft.value
  if (!outline) return
  const [centre] = outline.points
  if (outline.shape === 'circle' && centre) return void (draft.value = { ...outline, radius: radiusTo(centre, at) })
  const points = [...outline.points]
  points.splice(placeFor(outline, at, on), 0, fromMap(at))
  draft.value = { ...outline, points }
}

function ready(created: L.Map) {
  created.addLayer(saved).addLayer(drawn).doubleClickZoom.disable()
  created
    .on('click', ({ latlng }) => click(latlng, created))
    .on('moveend', () => (near.value = Math.round(created.getCenter().lng)))
  if (can('vehicle:list')) vehicles.follow(created)
  map.value = created
}

/** Goes to a place, and while a fence is drawn takes it for a click there. */
function goTo(place: Point) {
  if (!map.value) return
  map.value.setView(toMap(place), Math.max(15, map.value.getZoom()))
  click(toMap(place), map.value)
}

defineExpose({ show, goTo })
</script>

<template>
  <BaseMap height="max(320px, 52vh)" :class="{ 'fence-drawing': draft }" :searching @ready="ready"><slot /></BaseMap>
</template>

<style>
.fence-drawing :is(.map-canvas, .fence) {
  cursor: crosshair;
}
.fence-drawing .leaflet-marker-icon:is(.vehicle-marker, .cluster-marker).leaflet-interactive {
  pointer-events: none;
}
.fence-handle {
  border: 2px solid var(--el-color-warning);
  border-radius: 50%;
  background: var(--surface);
}
</style>
