<script setup lang="ts">
import type L from 'leaflet'
import { shallowRef, watchEffect } from 'vue'
import { dress, vehicleMarker } from '@/live/markers'
import { BaseMap, toMap, type Point } from '@/map'

/** One vehicle, which the map follows whenever it drives out of view. */
const props = defineProps<{ at: Point; status: string; heading?: number }>()
const drawn = shallowRef<{ map: L.Map; marker: L.Marker }>()

function ready(map: L.Map) {
  map.setView(toMap(props.at), 14)
  drawn.value = { map, marker: vehicleMarker(toMap(props.at)).addTo(map) }
}

watchEffect(() => {
  if (!drawn.value) return
  const { map, marker } = drawn.value
  const at = toMap(props.at, marker.getLatLng().lng)
  // A user who has looked away from the vehicle is left there.
  if (map.getBounds().contains(marker.getLatLng())) map.panInside(at, { padding: [40, 40] })
  dress(marker.setLatLng(at), { status: props.status, heading: props.heading, picked: true })
})
</script>

<template>
  <BaseMap @ready="ready" />
</template>
