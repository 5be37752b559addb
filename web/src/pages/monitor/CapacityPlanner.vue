<script setup lang="ts">
import { refDebounced } from '@vueuse/core'
import { computed, reactive } from 'vue'
import { api, FieldInput, formatBytes, formatNumber, PanelCard, StatTile, useLoad } from '@/kit'
import t from './cache.messages'

const { sampled } = defineProps<{ sampled: number }>()

const keys = ['bytesPerVehicle', 'vehicles', 'copies', 'shardGiB'] as const
const fleet = reactive({ bytesPerVehicle: sampled || undefined, vehicles: 300_000, copies: 2, shardGiB: 4 })
const query = refDebounced(
  computed(() => ({ ...fleet })),
  300,
)
const { data, error } = useLoad(async () =>
  query.value.bytesPerVehicle ? api.get('/cache/plan', { params: { query: query.value } }) : undefined,
)
</script>

<template>
  <PanelCard :title="t('planner')">
    <div class="stack">
      <div class="tiles">
        <label v-for="key in keys" :key>
          <small class="muted">{{ t(key) }}</small>
          <FieldInput v-model="fleet[key]" :aria-label="t(key)" :input="{ key, label: t(key), type: 'number', min: 0 }" />
        </label>
      </div>
      <el-alert v-if="error" type="error" :title="error.message" :closable="false" />
      <div v-else-if="data" class="tiles">
        <StatTile :label="t('total')" :value="formatBytes(data.totalBytes)" />
        <StatTile :label="t('shards')" :value="formatNumber(data.shards)" />
        <StatTile :label="t('servers')" :value="formatNumber(data.servers)" />
      </div>
      <small class="muted">{{ t(fleet.bytesPerVehicle ? 'formula' : 'needsBytes') }}</small>
    </div>
  </PanelCard>
</template>

<style scoped>
label .el-input-number {
  width: 100%;
}
</style>
