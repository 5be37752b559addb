<script setup lang="ts" generic="Row extends object">
import { computed, useTemplateRef } from 'vue'
import type { TableInstance } from 'element-plus'
import RowActions from './RowActions.vue'
import TableCell from './TableCell.vue'
import { common } from './common.messages'
import { narrowScreen } from './display'
import type { Action, Column } from './table'

/** The rows and headers of a DataTable. */
const props = defineProps<{
  rows: Row[]
  rowKey: string
  columns: readonly Column<Row>[]
  actions: readonly Action<Row>[]
  selectable: boolean
  sort?: string
}>()
const emit = defineEmits<{ sort: [sort: string | undefined]; select: [rows: Row[]]; run: [action: Action<Row>, row: Row] }>()
const slots = defineSlots<{ [name: string]: (props: { row: Row; index?: number }) => unknown }>()
const table = useTemplateRef<TableInstance>('table')

const usualWidth: Record<string, number | undefined> = {
  time: 166,
  date: 110,
  ago: 130,
  code: 156,
  number: 90,
  boolean: 80,
  enabled: 104,
}
/** A guess at how wide a text is drawn; Chinese characters take twice the room. */
const textWidth = (text: string) => [...text].reduce((width, letter) => width + (letter > '\u2e80' ? 14 : 7.4), 0)
const widthOf = (column: Column<Row>) =>
  Math.ceil(Math.max(column.width ?? usualWidth[column.kind ?? ''] ?? 120, textWidth(column.label) + (column.sortable ? 44 : 20)))
const numeric = (column: Column<Row>) => column.kind === 'number' || column.kind === 'bytes' || column.kind === 'duration'
const sortField = (column: Column<Row>) => (typeof column.sortable === 'string' ? column.sortable : column.key)

/** A phone has room for one column, so the others stand below it with their names. */
const across = computed(() => (narrowScreen.value ? props.columns.slice(0, 1) : props.columns))
const below = computed(() => props.columns.slice(across.value.length))

const inline = computed(() => (narrowScreen.value ? 0 : props.actions.length > 3 ? 2 : 3))
const actionsWidth = computed(() => {
  // What follows enough actions that every row has is always in the menu.
  const canBeButton = (_: unknown, place: number) =>
    props.actions.slice(0, place).filter(({ show }) => !show).length < inline.value
  const widths = props.actions.filter(canBeButton).map((action) => textWidth(action.label) + 14)
  const widest = widths.sort((a, b) => b - a).slice(0, inline.value)
  return Math.ceil(widest.reduce((a, b) => a + b, props.actions.length > inline.value ? 56 : 24))
})
const firstSort = computed(() =>
  props.sort
    ? ({ prop: props.sort.replace(/^-/, ''), order: props.sort.startsWith('-') ? 'descending' : 'ascending' } as const)
    : undefined,
)

function sorted({ prop, order }: { prop: string | null; order: string | null }) {
  emit('sort', order && prop ? (order === 'descending' ? '-' : '') + prop : undefined)
}

defineExpose({ clearSelection: () => table.value?.clearSelection() })
</script>

<template>
  <el-table
    ref="table"
    :data="rows"
    :row-key
    :default-sort="firstSort"
    :tree-props="{ children: 'none' }"
    :tooltip-options="{ popperClass: 'cell-tooltip', showAfter: 300 }"
    scrollbar-always-on
    @sort-change="sorted"
    @selection-change="emit('select', $event)"
  >
    <el-table-column v-if="selectable" type="selection" width="40" reserve-selection />
    <el-table-column v-if="slots.expand" type="expand" width="36">
      <template #default="{ row }">
        <div class="expanded-row"><slot name="expand" :row="row as Row" /></div>
      </template>
    </el-table-column>
    <el-table-column
      v-for="(column, place) in across"
      :key="column.key"
      :prop="sortField(column)"
      :label="column.label"
      :min-width="narrowScreen ? undefined : widthOf(column)"
      :align="numeric(column) && !narrowScreen ? 'right' : 'left'"
      :sortable="column.sortable ? 'custom' : false"
      :class-name="column.wrap ? 'wrapped' : undefined"
      :show-overflow-tooltip="!narrowScreen && !column.wrap"
    >
      <template #default="{ row, $index }">
        <!-- Element Plus also calls this slot once without a row, to look for nested columns. -->
        <slot v-if="$index >= 0 && place === 0" name="lead" :row="row as Row" :index="$index" />
        <slot v-if="$index >= 0" :name="`cell-${column.key}`" :row="row as Row"><TableCell :column :row="row as Row" /></slot>
        <dl v-if="$index >= 0 && below.length" class="row-facts">
          <div v-for="other in below" :key="other.key">
            <dt class="muted">{{ other.label }}</dt>
            <dd>
              <slot :name="`cell-${other.key}`" :row="row as Row"><TableCell :column="other" :row="row as Row" /></slot>
            </dd>
          </div>
        </dl>
      </template>
    </el-table-column>
    <el-table-column v-if="actions.length" :width="actionsWidth" fixed="right" align="right">
      <template #header>
        <span class="visually-hidden">{{ common('actions') }}</span>
      </template>
      <template #default="{ row, $index }">
        <RowActions v-if="$index >= 0" :actions :row="row as Row" :inline @run="emit('run', $event, row as Row)" />
      </template>
    </el-table-column>
    <template #empty><slot name="empty" :row="undefined as never" /></template>
  </el-table>
</template>

<style>
.el-table td.wrapped .cell {
  line-height: 1.4;
}
.expanded-row {
  padding: 6px 16px 6px 48px;
}
.cell:has(> .row-facts) {
  font-weight: 600;
}
.row-facts {
  display: flex;
  font-weight: 400;
  flex-wrap: wrap;
  gap: 0 14px;
  margin: 2px 0 0;
  font-size: 12px;
}
.row-facts > div {
  display: flex;
  align-items: baseline;
  gap: 6px;
  min-width: 0;
}
.row-facts > div:has(.blank) {
  display: none;
}
.row-facts dt {
  flex: none;
}
.row-facts dd {
  min-width: 0;
  margin: 0;
  overflow-wrap: anywhere;
}
.row-facts .el-progress {
  width: 130px;
}
@media (width <= 600px) {
  .expanded-row {
    padding-left: 16px;
  }
}
.cell-tooltip {
  max-width: min(560px, 90vw);
}
</style>
