<script setup lang="ts">
import { ref } from 'vue'
import { icons, notifyProblem } from '@/kit'
import type { Point } from '@/map'
import t from './fences.messages'

/** Takes coordinates as other maps copy them: latitude first, in WGS-84. */
const emit = defineEmits<{ place: [place: Point] }>()
const typed = ref('')

function submit() {
  const [, lat, lon] = /^(-?[\d.]+)[\s,，;]+(-?[\d.]+)$/.exec(typed.value.trim()) ?? []
  const place = { lat: Number(lat), lon: Number(lon) }
  if (!(Math.abs(place.lat) <= 90 && Math.abs(place.lon) <= 180)) return notifyProblem(new Error(t('badPlace')))
  emit('place', place)
  typed.value = ''
}
</script>

<template>
  <form @submit.prevent="submit">
    <el-input v-model="typed" :prefix-icon="icons.Location" :placeholder="t('place')" :aria-label="t('place')" />
  </form>
</template>
