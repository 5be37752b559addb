<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, apiUrl, AppDialog, can, common, CopyText, DataTable, useLoad, type Column, type Field, type Schema } from '@/kit'
import PermissionPicker from './PermissionPicker.vue'
import t from './tokens.messages'

const issued = ref('')
const example = computed(() => `curl -H "Authorization: Bearer ${issued.value}" ${new URL(apiUrl('/auth/me'), location.href)}`)
const { data: serviceUsers } = useLoad(async () =>
  can('user:list') ? (await api.get('/users', { params: { query: { service: 'true', size: 500 } } })).items : [],
)

const columns: Column<Schema<'Token'>>[] = [
  { key: 'name', label: common('name'), sortable: true },
  { key: 'username', label: t('owner'), sortable: true },
  { key: 'permissions', label: t('permissions'), kind: 'code', width: 240 },
  { key: 'lastUsedAt', label: t('lastUsedAt'), kind: 'ago', sortable: true },
  {
    key: 'expiresAt',
    label: t('expiresAt'),
    kind: 'time',
    sortable: true,
    tag: ({ expiresAt }) =>
      expiresAt && Date.parse(expiresAt) < Date.now() ? { text: t('expired'), tone: 'danger' } : undefined,
  },
  { key: 'createdAt', label: common('createdAt'), kind: 'time', sortable: true },
]
const fields = computed<Field[]>(() => [
  { key: 'name', label: common('name'), required: true, max: 64, half: true },
  { key: 'expiresAt', label: t('expiresAt'), type: 'datetime', placeholder: t('never'), half: true },
  {
    key: 'userId',
    label: t('owner'),
    placeholder: t('me'),
    help: t('ownerHelp'),
    half: true,
    options: serviceUsers.value?.map((user) => ({ value: user.id, label: user.username })) ?? [],
  },
  { key: 'deptId', label: t('dept'), type: 'dept', half: true },
  { key: 'permissions', label: t('permissions'), multiple: true, required: true, help: t('permissionsHelp') },
])
</script>

<template>
  <div>
    <DataTable
      path="/tokens"
      resource="token"
      :noun="t('token')"
      :columns
      :fields
      :form-width="720"
      :editable="false"
      :delete-note="t('deleteNote')"
      :empty-text="t('none')"
      @saved="issued = $event.token"
    >
      <template #field-permissions="{ model }"><PermissionPicker v-model="model.permissions" /></template>
    </DataTable>
    <AppDialog :model-value="Boolean(issued)" :title="t('created')" width="560" @update:model-value="issued = ''">
      <div class="stack">
        <el-alert type="warning" :title="t('once')" :closable="false" show-icon />
        <CopyText :text="issued" />
        <span class="muted">{{ t('tryIt') }}</span>
        <CopyText :text="example" />
      </div>
      <template #footer>
        <el-button type="primary" @click="issued = ''">{{ common('close') }}</el-button>
      </template>
    </AppDialog>
  </div>
</template>
