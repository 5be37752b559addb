<script setup lang="ts">
import { computed } from 'vue'
import t from './kit.messages'

/** What an import refused or left out. `count` is for a server that sends only the first errors. */
const props = defineProps<{ errors: { row?: number; column?: string; message: string }[]; count?: number; ignored: string[] }>()
const shown = computed(() => props.errors.slice(0, 100))
const all = computed(() => props.count ?? props.errors.length)
</script>

<template>
  <template v-if="all">
    <el-alert type="error" :title="t('sheetFailed', { n: all })" :closable="false" show-icon />
    <el-table :data="shown" max-height="260" size="small">
      <el-table-column #default="{ row }" :label="t('row')" width="64">{{ row.row || '' }}</el-table-column>
      <el-table-column prop="column" :label="t('column')" min-width="80" />
      <el-table-column prop="message" :label="t('cause')" min-width="180" />
    </el-table>
    <small v-if="all > shown.length" class="muted">{{ t('firstErrors', { n: shown.length }) }}</small>
  </template>
  <el-alert
    v-if="ignored.length"
    type="warning"
    :title="t('ignoredColumns', { names: ignored.join(', ') })"
    :closable="false"
    show-icon
  />
</template>
