<script setup lang="ts">
import type { Tone } from './table'

defineProps<{ tone: Tone }>()
</script>

<template>
  <span class="status-tag" :style="{ '--tone': `var(--el-color-${tone})` }"><slot /></span>
</template>

<style>
.status-tag {
  display: inline-flex;
  align-items: center;
  gap: 6px;
  padding: 0 8px;
  border-radius: 11px;
  background: color-mix(in srgb, var(--tone) 11%, transparent);
  color: var(--tone);
  font-size: 12px;
  font-weight: 500;
  line-height: 22px;
  white-space: nowrap;
}
.status-tag::before {
  content: '';
  flex: none;
  width: 6px;
  height: 6px;
  border-radius: 50%;
  background: currentColor;
}
</style>
