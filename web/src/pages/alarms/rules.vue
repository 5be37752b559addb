<script setup lang="ts">
import { ref, shallowRef } from 'vue'
import { useRouter } from 'vue-router'
import { choices, kinds, severityTag } from '@/alarms/alarm'
import words from '@/alarms/alarms.messages'
import {
  AppDialog,
  common,
  DataTable,
  formatDuration,
  SigningSecret,
  type Action,
  type Column,
  type Filter,
  type Schema,
} from '@/kit'
import NoticeTable from './NoticeTable.vue'
import { ruleFields, signs, typedValue } from './ruleForm'
import t from './rules.messages'

type Rule = Schema<'AlarmRuleView'>

function condition(rule: Rule): string {
  const parts = [
    rule.kind === 'threshold' ? `${rule.field} ${signs[rule.op ?? '']} ${String(rule.value)}` : words(`kind.${rule.kind}`),
    rule.fenceIds.length && t('someFences', { n: rule.fenceIds.length }),
    rule.durationSeconds && t('lasting', { time: formatDuration(rule.durationSeconds * 1000) }),
    rule.days && t('daysBefore', { n: rule.days }),
    rule.clearValue != null && t('clearsAt', { value: rule.clearValue }),
  ]
  return parts.filter(Boolean).join(' · ')
}

const channels = (rule: Rule) =>
  [
    rule.webhookUrl && t('channel.webhook'),
    rule.emails.length && t('channel.mail'),
    rule.phones.length && t('channel.sms'),
  ].filter(Boolean)

const columns: Column<Rule>[] = [
  { key: 'name', label: common('name'), sortable: true, width: 170 },
  { key: 'condition', label: t('condition'), text: condition, sortable: 'kind', width: 230, wrap: true },
  { key: 'severity', label: words('severity'), tag: severityTag, width: 100 },
  {
    key: 'covers',
    label: t('covers'),
    text: ({ fleetIds }) => (fleetIds.length ? t('someFleets', { n: fleetIds.length }) : t('allVehicles')),
    width: 120,
  },
  { key: 'notifies', label: t('notifies'), text: (rule) => [t('channel.console'), ...channels(rule)].join(' · '), width: 130 },
  { key: 'enabled', label: common('status'), kind: 'enabled', sortable: true, width: 100 },
  { key: 'updatedAt', label: common('updatedAt'), kind: 'time', sortable: true, hidden: true },
]
const filters: Filter[] = [{ key: 'kind', label: words('kind'), options: choices('kind.', kinds) }]
const fields = ruleFields()

const router = useRouter()
const logOf = shallowRef<Rule>()
const secret = ref<string>()

const actions: Action<Rule>[] = [
  { label: words('alarms'), permission: 'alarm:list', run: (rule) => void router.push(`/alarms/list?ruleId=${rule.id}`) },
  { label: t('notices'), show: (rule) => channels(rule).length > 0, run: (rule) => (logOf.value = rule) },
]
</script>

<template>
  <div>
    <DataTable
      path="/alarm-rules"
      resource="rule"
      :noun="t('rule')"
      :empty-text="t('empty')"
      :form-width="640"
      :columns
      :filters
      :fields
      :actions
      @saved="secret = $event.webhookSecret"
    >
      <template #field-value="{ model }">
        <el-input
          :model-value="model.typed ?? String(model.value ?? '')"
          @update:model-value="Object.assign(model, { typed: $event, value: typedValue($event) })"
        />
      </template>
    </DataTable>
    <AppDialog
      :model-value="Boolean(logOf)"
      :title="t('noticesOf', { name: logOf?.name })"
      :width="980"
      @update:model-value="logOf = undefined"
    >
      <NoticeTable v-if="logOf" :rule-id="logOf.id" />
    </AppDialog>
    <SigningSecret v-model="secret" />
  </div>
</template>
