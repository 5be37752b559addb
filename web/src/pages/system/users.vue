<script setup lang="ts">
import { computed, ref, shallowRef, useTemplateRef } from 'vue'
import { useRouter } from 'vue-router'
import { api, can, common, DataTable, eachRow, FormDialog, icons, roleName, useLoad, useSession, useUrlState } from '@/kit'
import type { Action, Column, Field, Filter, Model, Schema } from '@/kit'
import { historyAction } from '../monitor/logs'
import DeptSideTree from './DeptSideTree.vue'
import UserImport from './UserImport.vue'
import t from './users.messages'

type User = Schema<'OrgUser'>

const session = useSession()
const table = useTemplateRef<{ reload: () => void }>('table')
const importing = ref(false)

const { state, set } = useUrlState()
const deptId = computed({
  get: () => Number(state.value.deptId) || undefined,
  set: (id) => set({ deptId: id?.toString(), page: undefined }),
})

const { data: choices } = useLoad(() => api.get('/users/choices'))
const roles = computed(() => choices.value?.roles.map(({ id, name }) => ({ value: id, label: roleName(name) })) ?? [])
const posts = computed(() => choices.value?.posts.map(({ id, name }) => ({ value: id, label: name })) ?? [])

const columns: Column<User>[] = [
  { key: 'username', label: t('username'), sortable: true, width: 140 },
  { key: 'nickname', label: t('nickname'), sortable: true, text: (user) => user.nickname || (user.service ? t('service') : '') },
  { key: 'dept', label: common('dept'), width: 100 },
  { key: 'roles', label: t('roles'), text: (user) => user.roles.map(roleName).join(', '), width: 130, wrap: true },
  { key: 'posts', label: t('posts'), hidden: true },
  { key: 'phone', label: t('phone'), kind: 'code', width: 135, hidden: true },
  { key: 'email', label: t('email'), hidden: true },
  { key: 'service', label: t('service'), kind: 'boolean', hidden: true },
  { key: 'enabled', label: common('status'), kind: 'enabled', sortable: true, width: 100 },
  { key: 'createdAt', label: common('createdAt'), kind: 'time', sortable: true, hidden: true },
]
const filters = computed<Filter[]>(() => [
  { key: 'roleId', label: t('role'), options: roles.value },
  { key: 'postId', label: t('post'), options: posts.value },
  { key: 'enabled', label: common('enabled'), type: 'boolean' },
])

const person = (user: Model) => !user.service
const fields = computed<Field[]>(() => [
  { key: 'username', label: t('username'), required: true, max: 64, half: true },
  { key: 'nickname', label: t('nickname'), max: 64, half: true },
  { key: 'password', label: t('password'), type: 'password', required: true, only: 'add', help: t('passwordHelp'), show: person },
  {
    key: 'deptId',
    label: common('dept'),
    type: 'dept',
    required: true,
    help: t('deptHelp'),
    default: deptId.value ?? session.user?.deptId,
  },
  { key: 'roleIds', label: t('roles'), multiple: true, options: roles.value, half: true },
  { key: 'postIds', label: t('posts'), multiple: true, options: posts.value, half: true },
  { key: 'phone', label: t('phone'), half: true, show: person },
  { key: 'email', label: t('email'), half: true, show: person },
  { key: 'enabled', label: common('enabled'), type: 'switch', default: true, half: true },
  { key: 'service', label: t('service'), type: 'switch', fixed: true, help: t('serviceHelp'), half: true },
])

const path = ({ id }: User) => ({ params: { path: { id } } })
const nameOf = (user: User) => user.username
const someoneElse = (user: User) => user.id !== session.user?.id
const setEnabled = (users: User[], enabled: boolean) =>
  eachRow(users, nameOf, (user) => api.patch('/users/{id}', { ...path(user), body: { enabled } }))

const resetting = shallowRef<User>()
const resetDialog = useTemplateRef<{ add: () => void }>('resetDialog')
const resetFields: Field[] = [
  { key: 'password', label: t('newPassword'), type: 'password', required: true, help: t('resetHelp') },
]
const resetPassword = (body: Model) => resetting.value && api.patch('/users/{id}', { ...path(resetting.value), body })

function askPassword(user: User) {
  resetting.value = user
  resetDialog.value?.add()
}

const editing = { permission: 'user:edit', done: common('done') }
const actions: Action<User>[] = [
  { label: t('reset'), permission: 'user:edit', show: person, run: askPassword },
  { ...editing, label: t('enable'), show: (user) => !user.enabled, run: (user) => setEnabled([user], true) },
  {
    ...editing,
    label: t('disable'),
    show: (user) => user.enabled && someoneElse(user),
    confirm: (user) => t('askDisable', { names: user.username }),
    run: (user) => setEnabled([user], false),
  },
  { ...editing, label: t('unlock'), show: person, run: (user) => api.post('/users/{id}/unlock', path(user)) },
  {
    label: t('kick'),
    permission: 'session:del',
    done: common('done'),
    show: (user) => person(user) && someoneElse(user),
    confirm: (user) => t('askKick', { name: user.username }),
    run: (user) => api.delete('/users/{id}/sessions', path(user)),
  },
  historyAction(useRouter(), (user) => `user ${user.username}`),
]
const batch: Action<User[]>[] = [
  { ...editing, label: t('enable'), run: (users) => setEnabled(users, true) },
  {
    ...editing,
    label: t('disable'),
    show: (users) => users.every(someoneElse),
    confirm: (users) => t('askDisable', { names: users.map(nameOf).join(', ') }),
    run: (users) => setEnabled(users, false),
  },
]
</script>

<template>
  <div class="split users">
    <DeptSideTree v-model="deptId" />
    <DataTable
      ref="table"
      path="/users"
      resource="user"
      :noun="t('user')"
      :query="{ deptId }"
      :columns
      :filters
      :fields
      :actions
      :batch
      :deletable="someoneElse"
    >
      <template #toolbar>
        <el-button v-if="can('user:add') || can('user:edit')" :icon="icons.Upload" @click="importing = true">
          {{ t('import') }}
        </el-button>
      </template>
    </DataTable>
    <FormDialog
      ref="resetDialog"
      :title="t('resetFor', { name: resetting?.username })"
      :fields="resetFields"
      :submit="resetPassword"
      :width="420"
    />
    <UserImport v-model="importing" @imported="table?.reload()" />
  </div>
</template>

<style scoped>
.users {
  --side: 210px;
}
</style>
