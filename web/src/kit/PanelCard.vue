<script setup lang="ts">
/** A titled surface. `flush` lets a table or map reach its edges. */
defineProps<{ title?: string; flush?: boolean }>()
</script>

<template>
  <section class="panel">
    <header v-if="title || $slots.actions">
      <h2>{{ title }}</h2>
      <div class="row"><slot name="actions" /></div>
    </header>
    <div class="panel-body" :class="{ flush }"><slot /></div>
  </section>
</template>

<style>
.panel > header {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  justify-content: space-between;
  gap: 8px;
  min-height: 44px;
  padding: 6px 16px;
  border-bottom: 1px solid var(--line);
}
.panel > header h2 {
  margin: 0;
  font-size: 14px;
  font-weight: 600;
}
.panel-body {
  flex: 1;
  min-height: 0;
  padding: 16px;
}
.panel-body.flush {
  padding: 0;
}
/* A table inside a panel needs no second frame. */
.panel-body.flush > .panel {
  border: 0;
  border-radius: 0;
}
</style>
