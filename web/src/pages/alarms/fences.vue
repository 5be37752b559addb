<script setup lang="ts">
import { computed, shallowRef, useTemplateRef } from 'vue'
import {
  api,
  attempt,
  can,
  common,
  DataTable,
  formatNumber,
  FormDialog,
  icons,
  PanelCard,
  useUrlState,
  type Action,
  type Column,
  type Field,
  type Model,
  type Schema,
} from '@/kit'
import FenceMap, { type Outline } from './FenceMap.vue'
import PlaceInput from './PlaceInput.vue'
import t from './fences.messages'

type Fence = Schema<'AlarmFence'>

const map = useTemplateRef('map')
const table = useTemplateRef<{ reload: () => void }>('table')
const dialog = useTemplateRef<{ add: (initial: object) => void }>('dialog')

/** The map shows the table's page. */
const listed = shallowRef<{ items: Fence[]; total: number }>()

const draft = shallowRef<Outline>()
const complete = computed(() => (draft.value?.points.length ?? 0) >= (draft.value?.shape === 'circle' ? 1 : 3))

// The view follows a search or a turn of the page. After a save or a deletion it stays where the user is at work.
const { state } = useUrlState()
let shownFor = JSON.stringify(state.value)
function loaded(page: typeof listed.value) {
  listed.value = page ?? { items: [], total: 0 }
  const asked = JSON.stringify(state.value)
  if (asked !== shownFor && !draft.value) map.value?.show(listed.value.items)
  shownFor = asked
}

function show(fence: Fence) {
  map.value?.show([fence])
  map.value?.$el.scrollIntoView({ block: 'nearest' })
}

function edit(fence: Fence) {
  show(fence)
  draft.value = fence
}

const alarmKinds = ['enter', 'leave'] as const
const fields: Field[] = [
  { key: 'name', label: common('name'), required: true, max: 64 },
  { key: 'deptId', label: common('dept'), type: 'dept', half: true },
  {
    key: 'radius',
    label: t('radius'),
    type: 'number',
    min: 10,
    unit: 'm',
    required: true,
    half: true,
    show: (model) => model.shape === 'circle',
  },
  {
    key: 'alarms',
    label: t('alarmWhen'),
    options: alarmKinds.map((value) => ({ value, label: t(value) })),
    multiple: true,
    help: t('alarmHelp'),
    show: (model) => !model.id && can('rule:add'),
  },
]

async function save({ alarms = [], ...values }: Model, _: unknown, { id, shape, points }: Model) {
  const body = { ...values, shape, points }
  if (id) return api.patch('/fences/{id}', { params: { path: { id } }, body })
  const fence = await api.post('/fences', { body })
  // The fence exists now, so a rule that is refused must not leave the form open to add it again.
  for (const kind of alarms as typeof alarmKinds) {
    const name = [...t(`rule.${kind}`, { name: fence.name })].slice(0, 64).join('')
    await attempt(() => api.post('/alarm-rules', { body: { name, kind, fenceIds: [fence.id], deptId: values.deptId } }))
  }
}

function saved() {
  draft.value = undefined
  table.value?.reload()
}

const shapeText = ({ shape, radius, points }: Fence) => t(shape, { radius: formatNumber(radius, 0, 'm'), n: points.length })
const columns: Column<Fence>[] = [
  { key: 'name', label: common('name'), sortable: true, width: 180 },
  { key: 'shape', label: t('shape'), text: shapeText, width: 180 },
  { key: 'updatedAt', label: common('updatedAt'), kind: 'time', sortable: true },
]
const actions: Action<Fence>[] = [
  { label: t('show'), run: show },
  { label: common('edit'), permission: 'fence:edit', run: edit },
]
</script>

<template>
  <div class="stack">
    <PanelCard flush>
      <FenceMap ref="map" v-model:draft="draft" :fences="listed?.items">
        <div v-if="draft" class="map-card row">
          <span>{{ t(`hint.${draft.shape}`) }}</span>
          <el-button @click="draft = undefined">{{ common('cancel') }}</el-button>
          <el-button type="primary" :disabled="!complete" @click="dialog?.add(draft)">{{ t('finish') }}</el-button>
        </div>
        <div v-else-if="can('fence:add')" class="row">
          <el-button type="primary" :icon="icons.Plus" @click="draft = { shape: 'polygon', points: [] }">
            {{ t('drawPolygon') }}
          </el-button>
          <el-button :icon="icons.Aim" @click="draft = { shape: 'circle', points: [] }">{{ t('drawCircle') }}</el-button>
        </div>
        <PlaceInput @place="map?.goTo($event)" />
      </FenceMap>
    </PanelCard>
    <DataTable
      ref="table"
      path="/fences"
      resource="fence"
      :page-size="100"
      :empty-text="t('empty')"
      :columns
      :actions
      @loaded="loaded"
    >
      <template #toolbar>
        <small v-if="listed && listed.total > listed.items.length" class="muted">
          {{ t('onlyThisPage', { n: listed.items.length }) }}
        </small>
      </template>
    </DataTable>
    <FormDialog ref="dialog" :title="t(draft?.id ? 'editFence' : 'newFence')" :submit="save" :fields @saved="saved" />
  </div>
</template>
