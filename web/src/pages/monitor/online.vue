<script setup lang="ts">
import { api, common, DataTable, eachRow, type Action, type Column } from '@/kit'
import t from './online.messages'
import { sessionColumns, type Session } from './sessionColumns'

const columns: Column<Session>[] = [
  { key: 'username', label: t('username'), sortable: true },
  { key: 'nickname', label: t('nickname'), hidden: true },
  { key: 'deptName', label: common('dept') },
  ...sessionColumns(),
]

const nameOf = (session: Session) => session.username
const kick = ({ id }: Session) => api.delete('/sessions/{id}', { params: { path: { id } } })
const kicking = { label: t('kick'), permission: 'session:del', done: common('done') }
const actions: Action<Session>[] = [
  {
    ...kicking,
    show: (session) => !session.current,
    confirm: ({ username, address }) => t('askKick', { name: username, address }),
    run: kick,
  },
  {
    ...kicking,
    label: t('kickAll'),
    show: (session) => !session.current,
    confirm: (session) => t('askKickAll', { name: session.username }),
    run: ({ userId }) => api.delete('/users/{id}/sessions', { params: { path: { id: userId } } }),
  },
]
const batch: Action<Session[]>[] = [
  {
    ...kicking,
    show: (sessions) => !sessions.some((session) => session.current),
    confirm: (sessions) => t('askKickMany', { names: sessions.map(nameOf).join(', ') }),
    run: (sessions) => eachRow(sessions, nameOf, kick),
  },
]
</script>

<template>
  <DataTable path="/sessions" :columns :actions :batch :every="10_000" />
</template>
