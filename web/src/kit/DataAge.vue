<script setup lang="ts">
import { computed } from 'vue'
import StatusTag from './StatusTag.vue'
import { formatAgo, now } from './format'
import t from './kit.messages'

/** Says how old live data is. `at` is in epoch milliseconds; beyond `staleAfter` milliseconds it warns. */
const { at, staleAfter = 15_000, error } = defineProps<{ at?: number; staleAfter?: number; error?: Error }>()
const liveMs = 4000
const age = computed(() => now.value.getTime() - (at ?? 0))
</script>

<template>
  <StatusTag v-if="!at" tone="info" :title="error?.message">{{ t('connecting') }}</StatusTag>
  <StatusTag v-else-if="error || age > staleAfter" tone="warning" :title="error?.message">
    {{ t('stale', { ago: formatAgo(at) }) }}
  </StatusTag>
  <StatusTag v-else tone="success">{{ age < liveMs ? t('live') : t('updated', { ago: formatAgo(at) }) }}</StatusTag>
</template>
