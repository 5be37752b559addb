<script setup lang="ts">
import { ref, shallowRef, useTemplateRef, watch } from 'vue'
import {
  api,
  can,
  common,
  DataTable,
  EmptyState,
  formatAgo,
  formatNumber,
  icons,
  StatusTag,
  useDeptName,
  useUrlState,
} from '@/kit'
import type { Action, Column, Filter, Schema } from '@/kit'
import ActivityTag from '@/live/ActivityTag.vue'
import words from '@/live/live.messages'
import BatchDialog from './vehicles/BatchDialog.vue'
import CreatedDialog from './vehicles/CreatedDialog.vue'
import ImportDialog from './vehicles/ImportDialog.vue'
import { labelsText, setAsideReasons, vehicleFields } from './vehicles/fields'
import t from './vehicles.messages'

type Row = Schema<'VehicleRow'>

const columns: Column<Row>[] = [
  { key: 'vin', label: common('vin'), kind: 'code', width: 156, sortable: true, link: (row) => `/fleet/vehicles/${row.vin}` },
  { key: 'plate', label: common('plate'), width: 110, sortable: true },
  { key: 'status', label: common('status'), width: 184 },
  { key: 'speed', label: words('field.speed'), width: 80, text: (row) => formatNumber(row.live.speed, 0, 'km/h') },
  { key: 'soc', label: words('field.soc'), width: 66, text: (row) => formatNumber(row.live.soc, 0, '%') },
  { key: 'lastSeenAt', label: t('lastSeenAt'), width: 124, sortable: true, text: (row) => formatAgo(row.live.lastSeenAt) },
  {
    key: 'fleetName',
    label: common('fleet'),
    width: 124,
    link: (row) => (row.fleetName ? `/fleet/fleets/${row.fleetId}` : undefined),
  },
  { key: 'model', label: t('model'), dict: 'vehicle_model', width: 100, sortable: true, hidden: true },
  { key: 'deptId', label: common('dept'), text: (row) => deptName(row.deptId), width: 104 },
  { key: 'ownerName', label: t('ownerName'), hidden: true },
  { key: 'ownerPhone', label: t('ownerPhone'), kind: 'code', hidden: true },
  { key: 'deviceSn', label: t('deviceSn'), kind: 'code', hidden: true },
  { key: 'iccid', label: t('iccid'), kind: 'code', width: 200, hidden: true },
  { key: 'plan', label: t('plan'), dict: 'plan', hidden: true },
  { key: 'planExpiresAt', label: t('planExpiresAt'), kind: 'date', sortable: true, hidden: true },
  { key: 'insuranceExpiresAt', label: t('insuranceExpiresAt'), kind: 'date', sortable: true, hidden: true },
  { key: 'labels', label: t('labels'), width: 200, text: (row) => labelsText(row.labels), hidden: true },
  { key: 'setAside', label: t('setAside'), text: (row) => row.live.setAside, hidden: true },
  { key: 'createdAt', label: common('createdAt'), kind: 'time', sortable: true, hidden: true },
]
const activity = ({ live }: Row) => (!live.online ? 'offline' : live.moving ? 'moving' : live.charging ? 'charging' : 'idle')
const deptName = useDeptName()

const statuses = [
  ...(['online', 'offline', 'moving', 'charging', 'alarming'] as const).map((value) => ({ value, label: words(value) })),
  ...(['connected', 'never'] as const).map((value) => ({ value, label: t(value) })),
]
const reasons = [
  { value: 'any', label: t('anyReason') },
  ...setAsideReasons.map((value) => ({ value, label: words(`aside.${value}`) })),
]
const usualFilters: Filter[] = [
  { key: 'status', label: common('status'), options: statuses },
  { key: 'fleetId', label: common('fleet'), type: 'fleet' },
  { key: 'deptId', label: common('dept'), type: 'dept' },
]
const furtherFilters: Filter[] = [
  { key: 'label', label: t('labelFilter') },
  { key: 'setAside', label: t('setAside'), options: reasons },
  { key: 'enabled', label: common('enabled'), type: 'boolean' },
  { key: 'model', label: t('model') },
  { key: 'plan', label: t('plan'), dict: 'plan', free: true },
  { key: 'owner', label: t('ownerName') },
  ...(can('vehicle:phone') ? [{ key: 'ownerPhone', label: t('ownerPhone') }] : []),
  { key: 'device', label: t('device') },
  { key: 'planEndsBefore', label: t('planEndsBefore'), type: 'datetime' },
  { key: 'insuranceEndsBefore', label: t('insuranceEndsBefore'), type: 'datetime' },
]
const filters = [...usualFilters, ...furtherFilters.map((filter) => ({ ...filter, further: true }))]

const table = useTemplateRef<{ reload: () => void; add: () => void }>('table')
const batchDialog = useTemplateRef('batchDialog')
const importing = ref(false)
const url = useUrlState()
// Other pages lead straight to the form or the import, with ?open=add or ?open=import.
watch(
  [table, () => url.state.value.open],
  ([, open]) => {
    if (open === 'add') table.value?.add()
    if (open === 'import') importing.value = true
    if (open) url.set({ open: undefined })
  },
  { flush: 'post' },
)
const created = shallowRef<Schema<'VehicleCredentials'>>()

const vinsOf = (rows: Row[]) => rows.map((row) => row.vin)
const setEnabled = (rows: Row[], enabled: boolean) =>
  api.post('/vehicles/batch-update', { body: { vins: vinsOf(rows), enabled } })
const deleteAll = (rows: Row[]) => api.post('/vehicles/batch-delete', { body: { vins: vinsOf(rows) } })
const edits: Action<Row[]>[] = [
  { label: t('moveToFleet'), run: (rows) => batchDialog.value?.open('fleetId', vinsOf(rows)) },
  { label: t('moveToDept'), run: (rows) => batchDialog.value?.open('deptId', vinsOf(rows)) },
  { label: t('addLabels'), run: (rows) => batchDialog.value?.open('labels', vinsOf(rows)) },
  { label: t('enable'), run: (rows) => setEnabled(rows, true), done: common('done') },
  {
    label: t('disable'),
    confirm: (rows) => t('askDisable', { n: rows.length, name: rows[0]?.vin }),
    run: (rows) => setEnabled(rows, false),
    done: common('done'),
  },
]
const batch = edits.map((action) => ({ ...action, permission: 'vehicle:edit' }))
</script>

<template>
  <DataTable
    ref="table"
    path="/vehicles"
    resource="vehicle"
    row-key="vin"
    :noun="t('vehicle')"
    :search="t('search')"
    :columns
    :fields="vehicleFields()"
    :filters
    :batch
    :delete-all
    :delete-note="t('deleteNote')"
    :every="5000"
    :form-width="640"
    @saved="(reply, edited) => (created = edited ? undefined : reply)"
  >
    <template #toolbar>
      <el-button v-if="can('vehicle:add') || can('vehicle:edit')" :icon="icons.Upload" @click="importing = true">
        {{ t('import') }}
      </el-button>
      <ImportDialog v-model="importing" @imported="table?.reload()" />
      <BatchDialog ref="batchDialog" @saved="table?.reload()" />
      <CreatedDialog v-model="created" />
    </template>
    <template #cell-status="{ row }">
      <div class="row">
        <StatusTag v-if="!row.enabled" tone="danger">{{ common('disabled') }}</StatusTag>
        <StatusTag v-else-if="!row.live.lastSeenAt" tone="info">{{ t('never') }}</StatusTag>
        <ActivityTag v-else :activity="activity(row)" />
        <StatusTag v-if="row.live.alarming" tone="danger">{{ words('alarming') }}</StatusTag>
      </div>
    </template>
    <template v-if="can('vehicle:add')" #empty>
      <EmptyState icon="Van" :text="t('first')">
        <el-button type="primary" @click="table?.add()">{{ t('addFirst') }}</el-button>
        <el-button @click="importing = true">{{ t('import') }}</el-button>
      </EmptyState>
    </template>
  </DataTable>
</template>
