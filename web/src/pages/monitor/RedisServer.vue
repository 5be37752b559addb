<script setup lang="ts">
import { computed } from 'vue'
import { FactList, formatBytes, formatDuration, formatNumber, PanelCard, StatusTag, type Schema } from '@/kit'
import t from './cache.messages'

const { server: s } = defineProps<{ server: Schema<'InspectServer'> }>()

function replication() {
  if (s.linkDown) return t('linkDown')
  return s.role === 'master' ? t('replicas', { n: s.replicas }) : t('follows', { address: s.follows })
}
const facts = computed(() => [
  { label: 'CPU', value: formatNumber(s.cpuPercent, 1, '%') },
  { label: t('memory'), value: `${formatBytes(s.memoryBytes)} / ${s.maxMemory ? formatBytes(s.maxMemory) : '∞'}` },
  { label: t('fragmentation'), value: formatNumber(s.fragmentation, 2) },
  { label: t('keys'), value: formatNumber(s.keys) },
  { label: t('hitRate'), value: formatNumber(s.hits + s.misses ? (100 * s.hits) / (s.hits + s.misses) : undefined, 1, '%') },
  { label: t('operations'), value: formatNumber(s.opsPerSecond) },
  { label: t('clients'), value: formatNumber(s.clients) },
  { label: t('evicted'), value: formatNumber(s.evicted) },
  { label: t('expired'), value: formatNumber(s.expired) },
  { label: t('policy'), value: s.policy },
  { label: t('replication'), value: replication() },
  { label: t('version'), value: `${s.version} · ${formatDuration(s.uptimeSeconds * 1000)}` },
  ...(s.clusterState ? [{ label: t('clusterState'), value: `${s.clusterState} ${s.slots ?? ''}` }] : []),
])
</script>

<template>
  <PanelCard :title="s.address">
    <template #actions>
      <StatusTag :tone="s.role === 'master' ? 'primary' : 'info'">{{ t(s.role) }}</StatusTag>
    </template>
    <FactList v-if="s.up" :facts />
    <StatusTag v-else tone="danger">{{ t('down') }}</StatusTag>
  </PanelCard>
</template>
