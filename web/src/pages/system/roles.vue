<script setup lang="ts">
import { useRouter } from 'vue-router'
import {
  common,
  DataTable,
  roleName,
  shippedText,
  useSession,
  type Action,
  type Column,
  type Field,
  type Model,
  type Schema,
} from '@/kit'
import { historyAction } from '../monitor/logs'
import PermissionPicker from './PermissionPicker.vue'
import t from './roles.messages'

type Role = Schema<'Role'>

const administratorId = 1
const router = useRouter()
const session = useSession()
const manageable = (role: Role) => role.level >= session.level
const ordinary = (role: Model) => role.id !== administratorId

const columns: Column<Role>[] = [
  { key: 'name', label: common('name'), text: (role) => roleName(role.name), sortable: true, width: 170, wrap: true },
  { key: 'level', label: t('level'), kind: 'number', sortable: true, width: 80 },
  { key: 'dataScope', label: t('dataScope'), text: (role) => t(`scope.${role.dataScope}`), width: 190 },
  { key: 'permissions', label: t('permissions'), text: (role) => t('count', { n: role.permissions.length }), width: 116 },
  { key: 'description', label: common('description'), text: (role) => shippedText(role.description), width: 220, wrap: true },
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
  historyAction(router, (role) => `role ${role.name}`),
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
