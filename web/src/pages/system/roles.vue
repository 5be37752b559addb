<script setup lang="ts">
import { useRouter } from 'vue-router'
import { api, common, DataTable, useLoad, type Action, type Column, type Field, type Model, type Schema } from '@/kit'
import PermissionPicker from './PermissionPicker.vue'
import t from './roles.messages'

type Role = Schema<'Role'>

const administratorId = 1
const router = useRouter()
const { data: me } = useLoad(() => api.get('/auth/me'))
const manageable = (role: Role) => role.level >= (me.value?.level ?? 1)
const ordinary = (role: Model) => role.id !== administratorId

const columns: Column<Role>[] = [
  { key: 'name', label: common('name'), sortable: true, width: 140 },
  { key: 'level', label: t('level'), kind: 'number', sortable: true, width: 80 },
  { key: 'dataScope', label: t('dataScope'), text: (role) => t(`scope.${role.dataScope}`), width: 200 },
  { key: 'permissions', label: t('permissions'), text: (role) => t('count', { n: role.permissions.length }), width: 130 },
  { key: 'description', label: common('description'), width: 240 },
  { key: 'enabled', label: common('status'), kind: 'enabled' },
  { key: 'createdAt', label: common('createdAt'), kind: 'time', sortable: true, hidden: true },
]
const scopes = (['deptAndBelow', 'dept', 'custom', 'all'] as const).map((value) => ({ value, label: t(`scope.${value}`) }))
const fields: Field[] = [
  { key: 'name', label: common('name'), required: true, max: 64, half: true },
  { key: 'description', label: common('description'), max: 255, half: true },
  {
    key: 'level',
    label: t('level'),
    type: 'number',
    min: 1,
    default: 5,
    required: true,
    half: true,
    help: t('levelHelp'),
    show: ordinary,
  },
  {
    key: 'dataScope',
    label: t('dataScope'),
    options: scopes,
    default: 'deptAndBelow',
    required: true,
    half: true,
    show: ordinary,
  },
  {
    key: 'deptIds',
    label: t('depts'),
    type: 'dept',
    multiple: true,
    help: t('deptsHelp'),
    show: (role) => role.dataScope === 'custom',
  },
  { key: 'permissions', label: t('permissions'), multiple: true, show: ordinary },
  { key: 'enabled', label: common('enabled'), type: 'switch', default: true, show: ordinary },
]
const actions: Action<Role>[] = [
  { label: t('users'), permission: 'user:list', run: (role) => void router.push(`/system/users?roleId=${role.id}`) },
]
</script>

<template>
  <DataTable
    path="/roles"
    resource="role"
    :noun="t('role')"
    :columns
    :fields
    :actions
    :form-width="720"
    :editable="manageable"
    :deletable="(role) => manageable(role) && ordinary(role)"
  >
    <template #field-permissions="{ model }"><PermissionPicker v-model="model.permissions" /></template>
  </DataTable>
</template>
