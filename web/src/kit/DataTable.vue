<script setup lang="ts" generic="Row extends object">
import { computed, shallowRef, useTemplateRef, watch } from 'vue'
import { request } from '@/api/client'
import DataAge from './DataAge.vue'
import EmptyState from './EmptyState.vue'
import FormDialog from './FormDialog.vue'
import LoadState from './LoadState.vue'
import TableFilters from './TableFilters.vue'
import TableGrid from './TableGrid.vue'
import TableTools from './TableTools.vue'
import TreeToggle from './TreeToggle.vue'
import { common } from './common.messages'
import { narrowScreen } from './display'
import type { Field, Model } from './fields'
import { formatNumber } from './format'
import { icons } from './icons'
import t from './kit.messages'
import { can } from './session'
import type { Action, Column } from './table'
import { deleteActions, perform } from './tableActions'
import { useColumnChoice } from './tableColumns'
import { useTableRows, type RowSource } from './tableRows'

/** The one table. README.md describes its properties and slots. */
const props = withDefaults(
  defineProps<
    RowSource<Row> & {
      columns: readonly Column<Row>[]
      /** The noun of the permissions, such as "post". With it rows can be deleted, and with `fields` added and edited. */
      resource?: string
      /** What a row is called, for "Add post". */
      noun?: string
      fields?: readonly Field[]
      formWidth?: number
      /** Adds a row, when that is more than a POST of the form to `path`. */
      create?: (body: Model) => unknown
      /** Whether a row may be edited (false: none), or deleted. */
      editable?: ((row: Row) => boolean) | false
      deletable?: (row: Row) => boolean
      /** What else a deletion does, added to its question. */
      deleteNote?: string
      /** Deletes the chosen rows in one request, for a list that has such an operation. */
      deleteAll?: (rows: Row[]) => Promise<unknown>
      rowKey?: string
      /** Names a row in questions and titles; by default its first column does. */
      rowName?: (row: Row) => string
      actions?: readonly Action<Row>[]
      batch?: readonly Action<Row[]>[]
      /** The search box's hint, or false for a list without `q`. */
      search?: string | false
      noExport?: boolean
      emptyText?: string
    }
  >(),
  { rowKey: 'id', search: '', editable: undefined },
)
const emit = defineEmits<{
  saved: [reply: Model[string], edited: Row | undefined]
  /** The newest answer, or nothing after a failure, for what a page shows beside the table. */
  loaded: [reply: Model[string]]
}>()
const slots = defineSlots<{ [name: string]: (props: { row: Row; model: Model }) => unknown }>()

const nameOf = (row: Row) =>
  props.rowName?.(row) ?? String(props.columns[0]?.text?.(row) ?? (row as Model)[props.columns[0]?.key ?? ''])
const pathOf = (row: Row) => `${props.path}/${encodeURIComponent((row as Model)[props.rowKey])}`
const table = useTableRows<Row>(props, nameOf)
const { data, error, loading, updatedAt, reload, state, query, page, size, sort, filtered, narrow, turnTo, clearFilters } = table
const { branches, toggle, reveal } = table.tree
watch([data, error], () => emit('loaded', error.value ? undefined : data.value))

const { shownColumns, shownKeys } = useColumnChoice<Row>(props)

const form = useTemplateRef<{ add: (initial?: object) => void; edit: (row: Row) => void }>('form')
const editing = shallowRef<Row>()
const addText = computed(() => (props.noun ? t('addNoun', { noun: props.noun }) : common('add')))
const mayAdd = computed(() => props.fields && props.resource && can(`${props.resource}:add`))

function submit(body: Model, row?: Row) {
  if (row) return request('patch', pathOf(row), { body })
  return props.create ? props.create(body) : request('post', props.path, { body })
}

function add(initial?: object) {
  editing.value = undefined
  form.value?.add(initial)
}

function edit(row: Row) {
  editing.value = row
  form.value?.edit(row)
}

async function saved(reply: Model[string]) {
  emit('saved', reply, editing.value)
  await changed()
  reveal(reply?.id)
}

const removal = computed(() => (props.resource ? deleteActions(`${props.resource}:del`, pathOf, nameOf, props) : undefined))
const rowActions = computed(() => {
  const all = [...(props.actions ?? [])]
  if (props.fields && props.editable !== false)
    all.unshift({ label: common('edit'), permission: `${props.resource}:edit`, show: props.editable, run: edit })
  if (removal.value) all.push({ ...removal.value.one, show: props.deletable })
  return all.filter((action) => can(action.permission))
})
const batchActions = computed(() => {
  const all = [...(props.batch ?? [])]
  if (removal.value && !props.tree) all.push({ ...removal.value.many, show: (rows) => rows.every(props.deletable ?? Boolean) })
  return all.filter((action) => can(action.permission))
})

const grid = useTemplateRef<{ clearSelection: () => void }>('grid')
const selected = shallowRef<Row[]>([])
// An action must not reach rows that the filters now hide.
watch(query, () => grid.value?.clearSelection())

/** Rows that were just changed may have left the list, and must not stay chosen for the next action. */
async function changed() {
  grid.value?.clearSelection()
  await reload()
}

async function run<Target>(action: Action<Target>, target: Target) {
  if (await perform(action, target)) await changed()
}

const slotsFor = (pattern: RegExp) => Object.keys(slots).filter((name) => pattern.test(name))
const noScope = {} as { row: Row; model: Model }
defineExpose({ reload: changed, add })
</script>

<template>
  <section class="panel data-table">
    <div class="table-bar">
      <slot name="bar" v-bind="noScope" />
      <TableFilters :filters="filters ?? []" :state :search @change="narrow" />
      <div class="row table-buttons">
        <DataAge v-if="every" :at="updatedAt" :stale-after="3 * every" :error />
        <slot name="toolbar" v-bind="noScope" />
        <el-button v-if="mayAdd" type="primary" :icon="icons.Plus" @click="add()">{{ addText }}</el-button>
        <TableTools v-model:shown="shownKeys" :columns :export-path="noExport ? undefined : path" :query @refresh="reload" />
      </div>
      <div v-if="selected.length" class="table-bar table-batch">
        <strong>{{ t('selected', { n: selected.length }) }}</strong>
        <el-button
          v-for="action in batchActions"
          :key="action.label"
          size="small"
          :type="action.confirm ? 'danger' : undefined"
          :disabled="action.show?.(selected) === false"
          plain
          @click="run(action, selected)"
        >
          {{ action.label }}
        </el-button>
        <el-button link @click="grid?.clearSelection()">{{ t('clearSelection') }}</el-button>
      </div>
    </div>
    <slot name="summary" v-bind="noScope" />

    <TableGrid
      ref="grid"
      :class="{ waiting: loading && data }"
      :aria-busy="loading"
      :rows="error && !(every && error.passing) ? [] : (data?.items ?? [])"
      :row-key
      :columns="shownColumns"
      :actions="rowActions"
      :selectable="batchActions.length > 0"
      :sort
      @sort="narrow({ sort: $event })"
      @select="selected = $event"
      @run="run"
    >
      <template v-for="name in slotsFor(/^(cell-|expand$)/)" #[name]="{ row }">
        <slot :name v-bind="{ ...noScope, row }" />
      </template>
      <template v-if="tree" #lead="{ row, index = 0 }">
        <TreeToggle v-if="branches[index]" :branch="branches[index]" :name="nameOf(row)" @toggle="toggle(branches[index])" />
      </template>
      <template #empty>
        <LoadState :loading :error @retry="reload">
          <EmptyState v-if="filtered" icon="Search" :text="t('noMatch')">
            <el-button @click="clearFilters">{{ t('clearFilters') }}</el-button>
          </EmptyState>
          <slot v-else name="empty" v-bind="noScope"><EmptyState :text="emptyText" /></slot>
        </LoadState>
      </template>
    </TableGrid>
    <el-pagination
      v-if="data?.total && (!tree || data.total > size)"
      :current-page="page"
      :page-size="size"
      :total="data.total"
      :page-sizes="[10, 20, 50, 100, 200]"
      :pager-count="5"
      :layout="narrowScreen ? 'slot, ->, prev, pager, next' : 'slot, ->, sizes, prev, pager, next'"
      size="small"
      @update:current-page="turnTo"
      @update:page-size="narrow({ size: String($event) })"
    >
      <span v-if="!tree" class="muted">{{ t('total', { count: formatNumber(data.total) + (data.more ? '+' : '') }) }}</span>
    </el-pagination>
    <FormDialog
      v-if="fields"
      ref="form"
      :title="editing ? t('editNoun', { name: nameOf(editing) }) : addText"
      :fields
      :submit
      :width="formWidth"
      @saved="saved"
    >
      <template v-for="name in slotsFor(/^(field-|before$|after$)/)" #[name]="{ model }">
        <slot :name v-bind="{ ...noScope, model }" />
      </template>
    </FormDialog>
  </section>
</template>

<style>
/* It covers the filters, so that ticking a row does not move the rows under the pointer. */
.table-bar.table-batch {
  position: absolute;
  z-index: 2;
  inset: 0;
  padding-block: 0;
  background: var(--el-color-primary-light-9);
}

.data-table .el-table.waiting {
  opacity: 0.55;
  transition: opacity 0.2s 0.2s;
}
.data-table .el-table__empty-text {
  width: 100%;
  line-height: 1.5;
}
.data-table .el-skeleton {
  padding: 20px 16px;
}
/* What takes the focus is scrolled clear of the pager. */
.page:has(.data-table > .el-pagination) {
  scroll-padding-bottom: 56px;
}
.data-table > .el-pagination {
  position: sticky;
  z-index: 4;
  bottom: calc(-1 * var(--gap));
  margin-top: -1px;
  padding: 8px 12px;
  border-top: 1px solid var(--line);
  background: var(--surface);
}
</style>
