<script setup lang="ts">
import type { Tone } from './table'

/** One figure with its name. Lay several out in a `.tiles`. */
defineProps<{ label: string; value: string | number; hint?: string; tone?: Tone }>()
</script>

<template>
  <div class="stat-tile">
    <span class="muted">{{ label }}</span>
    <strong :style="tone && { color: `var(--el-color-${tone})` }">{{ value }}</strong>
    <small v-if="hint" class="muted">{{ hint }}</small>
    <slot />
  </div>
</template>

<style>
.stat-tile {
  display: grid;
  align-content: start;
  min-width: 0;
  padding: 12px 16px;
  border: 1px solid var(--line);
  border-radius: var(--radius);
  background: var(--surface);
}
.stat-tile > strong {
  font-size: var(--stat-size, 22px);
  font-weight: 600;
  letter-spacing: -0.02em;
  line-height: 1.35;
  overflow-wrap: anywhere;
}
</style>
