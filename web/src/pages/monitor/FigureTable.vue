<script setup lang="ts" generic="Row extends object">
import { EmptyState, type Column } from '@/kit'
import TableCell from '@/kit/TableCell.vue'

/** A short table of figures that a page holds already. The slot fills a last column. */
defineProps<{ rows: Row[]; columns: Column<Row>[] }>()
defineSlots<{ default?: (props: { row: Row }) => unknown }>()
</script>

<template>
  <el-table :data="rows" max-height="340" show-overflow-tooltip>
    <el-table-column
      v-for="column in columns"
      :key="column.key"
      :label="column.label"
      :min-width="column.width ?? 80"
      :align="column.kind === 'number' || column.kind === 'bytes' ? 'right' : 'left'"
    >
      <template #default="{ row, $index }"><TableCell v-if="$index >= 0" :column :row="row as Row" /></template>
    </el-table-column>
    <el-table-column v-if="$slots.default" width="70" align="right">
      <template #default="{ row, $index }"><slot v-if="$index >= 0" :row="row as Row" /></template>
    </el-table-column>
    <template #empty><EmptyState /></template>
  </el-table>
</template>
