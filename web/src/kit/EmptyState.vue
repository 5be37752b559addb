<script setup lang="ts">
import AppIcon from './AppIcon.vue'
import { common } from './common.messages'
import type { IconName } from './icons'

/** The slot holds what to do about it. */
defineProps<{ text?: string; icon?: IconName }>()
</script>

<template>
  <div class="empty-state">
    <AppIcon :name="icon ?? 'Box'" />
    <p>{{ text ?? common('empty') }}</p>
    <div v-if="$slots.default" class="row"><slot /></div>
  </div>
</template>

<style>
.empty-state {
  display: grid;
  place-content: center;
  justify-items: center;
  gap: 12px;
  padding: 36px 16px;
  color: var(--muted);
  line-height: 1.5;
  text-align: center;
}
.empty-state > .el-icon {
  width: 48px;
  height: 48px;
  border-radius: 50%;
  background: var(--el-fill-color);
  font-size: 22px;
}
.empty-state > p {
  max-width: 46ch;
  margin: 0;
}
</style>
