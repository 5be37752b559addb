<script setup lang="ts">
import { api, common, DataTable, PanelCard, useUrlState, type Action, type Column, type Schema } from '@/kit'
import ProfileCard from './account/ProfileCard.vue'
import t from './account/account.messages'
import { outcome } from './monitor/logs'
import { objectName } from './monitor/objectNames'
import { operationName } from './monitor/operationNames'
import { sessionColumns, type Session } from './monitor/sessionColumns'

const { state, set } = useUrlState()
const tabs = (['logins', 'signIns', 'operations'] as const).map((value) => ({ value, label: t(value) }))

const sessions = sessionColumns()
const end: Action<Session> = {
  label: t('end'),
  done: common('done'),
  show: (session) => !session.current,
  confirm: ({ address }) => t('askEnd', { address }),
  run: ({ id }) => api.delete('/account/sessions/{id}', { params: { path: { id } } }),
}

const signIns: Column<Schema<'LoginLog'>>[] = [
  { key: 'createdAt', label: common('time'), kind: 'time', sortable: true },
  { key: 'succeeded', label: t('result'), tag: (row) => outcome(row.succeeded) },
  { key: 'method', label: t('method'), text: (row) => t(`method.${row.method}`) },
  { key: 'address', label: t('address'), kind: 'code' },
  { key: 'browser', label: t('browser'), width: 200 },
]
const operations: Column<Schema<'OperationLog'>>[] = [
  { key: 'createdAt', label: common('time'), kind: 'time', sortable: true },
  { key: 'status', label: t('result'), tag: (row) => outcome(!row.code) },
  { key: 'operation', label: t('operation'), text: (row) => operationName(row.operation), width: 150 },
  { key: 'object', label: t('object'), text: (row) => objectName(row.object), width: 130 },
  { key: 'address', label: t('address'), kind: 'code' },
]
</script>

<template>
  <div class="split account">
    <ProfileCard />
    <PanelCard flush>
      <el-tabs :model-value="state.tab ?? 'logins'" @tab-change="set({ tab: String($event) })">
        <el-tab-pane v-for="{ value, label } in tabs" :key="value" :name="value" :label />
      </el-tabs>
      <DataTable v-if="state.tab === 'signIns'" path="/account/sign-ins" :columns="signIns" embedded />
      <DataTable v-else-if="state.tab === 'operations'" path="/account/operations" :columns="operations" embedded />
      <DataTable v-else path="/account/sessions" :columns="sessions" :actions="[end]" embedded />
    </PanelCard>
  </div>
</template>

<style scoped>
.account {
  --side: 300px;
}
.el-tabs {
  margin: 4px 16px -15px;
}
</style>
