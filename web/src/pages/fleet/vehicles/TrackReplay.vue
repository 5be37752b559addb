<script setup lang="ts">
import L from 'leaflet'
import { computed, shallowRef, toRef, watch } from 'vue'
import { FactList, formatTime, icons } from '@/kit'
import { dress, vehicleMarker } from '@/live/markers'
import { fieldName, formatField } from '@/live/telemetry'
import { BaseMap, fit, pathToMap } from '@/map'
import { useReplay, type TrackPoint } from './replay'
import t from './vehicle.messages'

const props = defineProps<{ points: TrackPoint[] }>()
const { first, last, time, pace, place, playing, toggle } = useReplay(toRef(props, 'points'))
const paces = [1, 10, 60, 300].map((value) => ({ value, label: `${value}×` }))

const path = computed(() => pathToMap(props.points))
const whole = L.polyline([], { weight: 3, opacity: 0.4, interactive: false, className: 'track' })
const driven = L.polyline([], { weight: 4, interactive: false, className: 'driven' })
const marker = vehicleMarker(L.latLng(0, 0))
const map = shallowRef<L.Map>()

watch([map, path], () => {
  if (!map.value) return
  fit(map.value, path.value, 17)
  for (const layer of [whole.setLatLngs(path.value), driven, marker]) layer.addTo(map.value)
})
watch([map, place], () => {
  const { index, from, share } = place.value
  const [a, b = a] = path.value.slice(index, index + 2)
  if (!map.value || !a || !b) return
  const at = L.latLng(a.lat + share * (b.lat - a.lat), a.lng + share * (b.lng - a.lng))
  driven.setLatLngs([...path.value.slice(0, index + 1), at])
  dress(marker.setLatLng(at), { status: from?.speed === 0 ? 'idle' : 'moving', heading: from?.heading, picked: true })
  map.value.panInside(at, { padding: [30, 30], animate: false })
})

const facts = computed(() =>
  (['speed', 'soc'] as const).map((field) => ({ label: fieldName(field), value: formatField(field, place.value.from?.[field]) })),
)
</script>

<template>
  <div class="track-map">
    <BaseMap @ready="map = $event">
      <div class="map-card">
        <strong class="replay-time">{{ formatTime(time) }}</strong>
        <FactList :facts />
      </div>
    </BaseMap>
  </div>
  <div class="table-bar">
    <el-button type="primary" :icon="playing ? icons.VideoPause : icons.VideoPlay" @click="toggle">
      {{ t(playing ? 'pause' : 'play') }}
    </el-button>
    <el-slider
      v-model="time"
      :min="first"
      :max="Math.max(last, first + 1)"
      :step="1000"
      :format-tooltip="formatTime"
      :format-value-text="formatTime"
      :aria-label="t('replayTime')"
    />
    <el-segmented v-model="pace" :options="paces" :aria-label="t('pace')" />
  </div>
</template>

<style scoped>
.track-map {
  position: relative;
  flex: 1;
  min-height: 340px;
  border-block: 1px solid var(--line);
}
.track-map > .base-map {
  position: absolute;
  inset: 0;
}
.track-map :deep(:is(.track, .driven)) {
  stroke: var(--el-color-primary);
}
.map-card {
  --fact-width: 70px;
  width: 190px;
}
.el-slider {
  flex: 1 1 160px;
  margin: 0 16px;
}
</style>
