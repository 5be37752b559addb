<script setup lang="ts">
/** A part of a whole, from 0 to 1, with a mark where the part was expected to end. */
defineProps<{ share: number; mark?: number }>()
</script>

<template>
  <span class="share-bar" aria-hidden="true">
    <i :style="{ width: `${100 * share}%` }" />
    <b v-if="mark !== undefined" :style="{ left: `${100 * mark}%` }" />
  </span>
</template>

<style scoped>
.share-bar {
  position: relative;
  display: flex;
  height: 6px;
  border-radius: 3px;
  background: var(--el-fill-color);
}
i {
  border-radius: inherit;
  background: var(--bar, var(--el-color-primary));
}
b {
  position: absolute;
  inset-block: -3px;
  width: 2px;
  margin-left: -1px;
  background: var(--text);
}
</style>
