<script setup lang="ts">
import { useClipboard } from '@vueuse/core'
import IconButton from './IconButton.vue'
import { common } from './common.messages'

/** A secret, link or command line, with a button that copies it. */
defineProps<{ text: string }>()
// `legacy` covers a console that is served over plain http.
const { copy, copied } = useClipboard({ legacy: true })
</script>

<template>
  <div class="copy-text">
    <pre class="code">{{ text }}</pre>
    <IconButton :icon="copied ? 'Check' : 'CopyDocument'" :label="common(copied ? 'copied' : 'copy')" @click="copy(text)" />
  </div>
</template>

<style>
.copy-text {
  display: flex;
  align-items: start;
  padding: 2px 2px 2px 12px;
  border-radius: 6px;
  background: var(--el-fill-color);
}
.copy-text pre {
  flex: 1;
  min-width: 0;
  margin: 7px 0;
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
</style>
