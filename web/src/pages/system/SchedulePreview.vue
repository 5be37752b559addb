<script setup lang="ts">
import { refDebounced } from '@vueuse/core'
import { toRef } from 'vue'
import { api, useLoad } from '@/kit'
import t from './jobs.messages'

const props = defineProps<{ cron: string; timeZone?: string }>()
const typed = refDebounced(toRef(props, 'cron'), 400)
const { data, error } = useLoad(() =>
  api.get('/jobs/preview', { params: { query: { cron: typed.value, timeZone: props.timeZone } } }),
)
</script>

<template>
  <div class="schedule-preview" aria-live="polite">
    <span v-if="error" class="muted">{{ error.message }}</span>
    <template v-else-if="data">
      <small class="muted">{{ t('nextTimes') }} · {{ timeZone }}</small>
      <div v-for="time in data.times" :key="time" class="code">{{ time.slice(0, 19).replace('T', ' ') }}</div>
    </template>
  </div>
</template>

<style scoped>
.schedule-preview {
  width: 100%;
  margin-top: 6px;
  padding: 8px 10px;
  border-radius: var(--radius);
  background: var(--el-fill-color-lighter);
  line-height: 1.6;
}
</style>
