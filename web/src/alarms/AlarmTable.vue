<script setup lang="ts">
import { ref, shallowRef, useTemplateRef } from 'vue'
import { useRouter } from 'vue-router'
import {
  api,
  can,
  common,
  DataTable,
  EmptyState,
  formatDuration,
  FormDialog,
  type Action,
  type Column,
  type Field,
  type Filter,
  type Model,
} from '@/kit'
import { choices, describe, kinds, severities, severityTag, stateTag, type Alarm } from './alarm'
import t from './alarms.messages'

/** All the caller's alarms, or one vehicle's. */
const { vin } = defineProps<{ vin?: string }>()
const router = useRouter()
const table = useTemplateRef<{ reload: () => void }>('table')
const dialog = useTemplateRef<{ add: () => void }>('dialog')

const vehicle: Column<Alarm> = {
  key: 'vin',
  label: common('vehicle'),
  width: 130,
  text: (alarm) => alarm.plate || alarm.vin,
  link: (alarm) => (can('vehicle:list') ? `/fleet/vehicles/${alarm.vin}` : undefined),
}
const lasted = ({ raisedAt, clearedAt }: Alarm) => clearedAt && formatDuration(Date.parse(clearedAt) - Date.parse(raisedAt))
const columns: Column<Alarm>[] = [
  { key: 'raisedAt', label: t('raisedAt'), kind: 'time', sortable: true },
  ...(vin ? [] : [vehicle]),
  { key: 'ruleName', label: t('rule'), width: 130, wrap: true },
  { key: 'what', label: t('what'), text: describe, width: 170, wrap: true },
  { key: 'severity', label: t('severity'), tag: severityTag, width: 100 },
  { key: 'state', label: common('status'), tag: stateTag, width: 128 },
  { key: 'lasted', label: t('lasted'), text: lasted, hidden: true, width: 76 },
  { key: 'clearedAt', label: t('clearedAt'), kind: 'time', hidden: true },
  { key: 'clearedBy', label: t('clearedBy'), text: (alarm) => t.of(alarm.clearedBy ?? '', 'by.'), hidden: true },
  {
    key: 'acknowledgedBy',
    label: t('acknowledgedBy'),
    text: (alarm) => [alarm.acknowledgedBy, alarm.note].filter(Boolean).join(': '),
    hidden: !vin,
    width: 130,
  },
]
const filters: Filter[] = [
  { key: 'state', label: common('status'), options: choices('state.', ['new', 'open', 'unacknowledged', 'cleared']) },
  ...(!vin ? [{ key: 'vin', label: common('vehicle'), type: 'vehicle' as const }] : []),
  ...(can('rule:list') ? [{ key: 'ruleId', label: t('rule'), from: '/alarm-rules' }] : []),
  { key: 'kind', label: t('kind'), options: choices('kind.', kinds) },
  { key: 'severity', label: t('severity'), options: choices('severity.', severities) },
  { key: 'period', label: t('raisedAt'), type: 'period' },
]

const chosen = shallowRef<Alarm[]>([])
const verb = ref<'acknowledge' | 'clear'>('acknowledge')
const fields: Field[] = [{ key: 'note', label: t('note'), max: 255 }]
const submit = (body: Model) => api.post(`/alarms/${verb.value}`, { body: { ...body, ids: chosen.value.map(({ id }) => id) } })
function ask(what: typeof verb.value, alarms: Alarm[]) {
  verb.value = what
  chosen.value = alarms
  dialog.value?.add()
}

function showTrack(alarm: Alarm) {
  const at = (minutes: number) => new Date(Date.parse(alarm.raisedAt) + minutes * 60_000).toISOString()
  void router.push({ path: `/fleet/vehicles/${alarm.vin}`, query: { tab: 'track', from: at(-15), to: at(15) } })
}

const actions: Action<Alarm>[] = [
  {
    label: t('acknowledge'),
    permission: 'alarm:edit',
    show: (alarm) => !alarm.acknowledgedAt,
    run: (alarm) => ask('acknowledge', [alarm]),
  },
  {
    label: t('track'),
    permission: 'vehicle:list',
    show: (alarm) => alarm.lat != null && !['offline', 'plan', 'insurance'].includes(alarm.kind),
    run: showTrack,
  },
  { label: t('clear'), permission: 'alarm:edit', show: (alarm) => !alarm.clearedAt, run: (alarm) => ask('clear', [alarm]) },
]
const batch: Action<Alarm[]>[] = (['acknowledge', 'clear'] as const).map((what) => ({
  label: t(what),
  permission: 'alarm:edit',
  run: (alarms) => ask(what, alarms),
}))
</script>

<template>
  <div>
    <DataTable
      ref="table"
      path="/alarms"
      sort="-raisedAt"
      :query="vin ? { vin } : undefined"
      :embedded="Boolean(vin)"
      :search="t('search')"
      :every="10_000"
      :columns
      :filters
      :actions
      :batch
    >
      <template #empty>
        <EmptyState icon="Bell" :text="t('firstRule')">
          <el-button v-if="can('rule:list')" @click="router.push('/alarms/rules')">{{ t('goToRules') }}</el-button>
        </EmptyState>
      </template>
    </DataTable>
    <FormDialog
      ref="dialog"
      :title="t(`${verb}Title`, { n: chosen.length })"
      :submit-text="t(verb)"
      :done="t(verb === 'clear' ? 'state.cleared' : 'state.acknowledged')"
      :submit
      :fields
      @saved="table?.reload()"
    >
      <template v-if="verb === 'clear'" #before>
        <span class="muted">{{ t('clearHelp') }}</span>
      </template>
    </FormDialog>
  </div>
</template>
