<script setup lang="ts">
import AppIcon from './AppIcon.vue'
import t from './kit.messages'
import type { Branch, Nested } from './tree'

/** What stands before a node's name: its indent, and the button that opens it. */
defineProps<{ branch: Pick<Branch<Nested<unknown>>, 'node' | 'depth' | 'open'>; name: string }>()
defineEmits<{ toggle: [] }>()
</script>

<template>
  <span class="tree-toggle" :style="{ marginLeft: `${16 * branch.depth}px` }">
    <button
      v-if="branch.node.children?.length"
      type="button"
      :aria-label="t(branch.open ? 'fold' : 'unfold', { name })"
      :aria-expanded="branch.open"
      @click="$emit('toggle')"
    >
      <AppIcon name="ArrowRight" />
    </button>
  </span>
</template>

<style scoped>
.tree-toggle {
  display: inline-flex;
  flex: none;
  width: 22px;
  vertical-align: middle;
}
button {
  display: flex;
  padding: 4px;
  border: 0;
  background: none;
  color: var(--muted);
  font-size: 12px;
  cursor: pointer;
}
[aria-expanded='true'] {
  rotate: 90deg;
}
</style>
