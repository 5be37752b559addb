<script setup lang="ts">
import { common, DataTable, type Column, type Schema } from '@/kit'
import t from './rules.messages'

defineProps<{ ruleId: number }>()

const tones = { gathering: 'info', pending: 'warning', sent: 'success', failed: 'danger' } as const
const columns: Column<Schema<'AlarmNotice'>>[] = [
  { key: 'createdAt', label: common('time'), kind: 'time' },
  {
    key: 'channel',
    label: t('channel'),
    text: (notice) => `${t(`channel.${notice.channel}`)} ${notice.phone ?? ''}`,
    width: 170,
  },
  {
    key: 'event',
    label: t('about'),
    text: ({ event, alarmId, raised = 0, cleared = 0 }) => t(`event.${event}`, { id: alarmId, count: raised + cleared }),
    width: 160,
  },
  { key: 'state', label: common('status'), tag: ({ state }) => ({ text: t(`state.${state}`), tone: tones[state] }) },
  { key: 'attempts', label: t('attempts'), kind: 'number' },
  { key: 'failure', label: t('failure'), width: 220 },
]
</script>

<template>
  <DataTable :path="`/alarm-rules/${ruleId}/notices`" :columns :search="false" :page-size="10" :every="3000" embedded />
</template>
