<script setup lang="ts">
import './markers.css'
import { StatusTag } from '@/kit'
import t from './live.messages'

/** What a vehicle is doing, in the colour that it has on the map. */
defineProps<{ activity: 'offline' | 'moving' | 'charging' | 'idle' }>()
</script>

<template>
  <StatusTag tone="info" :data-status="activity" :style="activity !== 'offline' && { '--tone': 'var(--status)' }">
    {{ t(activity) }}
  </StatusTag>
</template>
