<script setup lang="ts">
import { ref } from 'vue'
import type { Query } from '@/api/client'
import { download } from '@/api/files'
import IconButton from './IconButton.vue'
import { common } from './common.messages'
import { attempt } from './feedback'
import t from './kit.messages'

/** Export, the choice of columns, and refresh. */
const props = defineProps<{ columns: readonly { key: string; label: string }[]; exportPath?: string; query: Query }>()
const shown = defineModel<string[]>('shown', { required: true })
defineEmits<{ refresh: [] }>()
const exporting = ref(false)

async function exportAs(format: string) {
  exporting.value = true
  await attempt(() => download(`${props.exportPath}/export`, { ...props.query, format }))
  exporting.value = false
}
</script>

<template>
  <div class="table-tools">
    <IconButton icon="Refresh" :label="common('refresh')" @click="$emit('refresh')" />
    <el-dropdown v-if="exportPath" trigger="click" @command="exportAs">
      <IconButton icon="Download" :label="common('export')" :loading="exporting" />
      <template #dropdown>
        <el-dropdown-menu>
          <el-dropdown-item command="xlsx">{{ t('exportXlsx') }}</el-dropdown-item>
          <el-dropdown-item command="csv">{{ t('exportCsv') }}</el-dropdown-item>
        </el-dropdown-menu>
      </template>
    </el-dropdown>
    <el-popover
      trigger="click"
      placement="bottom-end"
      width="auto"
      :teleported="false"
      :popper-options="{ strategy: 'fixed' }"
      :persistent="false"
    >
      <template #reference><IconButton icon="Operation" :label="t('columns')" /></template>
      <el-checkbox-group v-model="shown" :min="1" class="column-choice" :aria-label="t('columns')">
        <el-checkbox v-for="column in columns" :key="column.key" :value="column.key" :label="column.label" size="small" />
      </el-checkbox-group>
    </el-popover>
  </div>
</template>

<style>
.table-tools {
  display: flex;
}
.column-choice {
  display: grid;
}
</style>
