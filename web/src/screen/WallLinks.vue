<script setup lang="ts">
import { ref } from 'vue'
import { api, common, CopyText, DataTable, type Column, type Field, type Model, type Schema } from '@/kit'
import t from './screen.messages'

/** A link is an API token that has only this permission. */
const permission = 'screen:view'
const columns: Column<Schema<'Token'>>[] = [
  { key: 'name', label: common('name') },
  { key: 'username', label: t('maker') },
  { key: 'lastUsedAt', label: t('lastUsed'), kind: 'ago' },
  { key: 'expiresAt', label: t('expiresAt'), kind: 'time' },
]
const fields: Field[] = [
  { key: 'name', label: common('name'), required: true, placeholder: t('linkName') },
  { key: 'deptId', label: common('dept'), type: 'dept', help: t('linkDept') },
  { key: 'expiresAt', label: t('expiresAt'), type: 'datetime' },
]
const address = ref('')

async function create({ name, deptId, expiresAt }: Model) {
  const { token } = await api.post('/tokens', { body: { name, deptId, expiresAt, permissions: [permission] } })
  address.value = `${location.origin}/wall#${token}`
}
</script>

<template>
  <div class="stack">
    <span class="muted">{{ t('wallHelp') }}</span>
    <template v-if="address">
      <el-alert type="success" :title="t('linkOnce')" :closable="false" show-icon />
      <CopyText :text="address" />
    </template>
    <DataTable
      path="/tokens"
      resource="token"
      :query="{ permission }"
      :create
      :editable="false"
      :noun="t('link')"
      :columns
      :fields
      :empty-text="t('noLinks')"
      embedded
      no-export
    />
  </div>
</template>
