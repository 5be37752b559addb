<script setup lang="ts">
import { can, formatAgo, formatTime } from '@/kit'
import { describe, severityTag, stateTag, type Alarm } from './alarm'
import t from './alarms.messages'

defineProps<{ alarms: Alarm[] }>()
const colour = (alarm: Alarm) => (alarm.clearedAt ? 'var(--line)' : `var(--el-color-${severityTag(alarm).tone})`)
</script>

<template>
  <span v-if="!alarms.length" class="muted">{{ t('none') }}</span>
  <ul v-else class="alarm-items">
    <li v-for="alarm in alarms" :key="alarm.id" :class="{ muted: alarm.clearedAt }" :style="{ borderColor: colour(alarm) }">
      <RouterLink v-if="can('vehicle:list')" :to="`/fleet/vehicles/${alarm.vin}?tab=alarms`">
        {{ alarm.plate || alarm.vin }}
      </RouterLink>
      <strong v-else>{{ alarm.plate || alarm.vin }}</strong>
      <small class="muted" :title="formatTime(alarm.raisedAt)">{{ formatAgo(alarm.raisedAt) }}</small>
      <span :title="describe(alarm)">{{ alarm.ruleName }} · {{ describe(alarm) }}</span>
      <small class="muted">{{ stateTag(alarm).text }}</small>
    </li>
  </ul>
</template>

<style>
.alarm-items {
  display: grid;
  gap: 8px;
  margin: 0;
  padding: 0;
  list-style: none;
}
.alarm-items > li {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 88px auto;
  align-items: baseline;
  column-gap: 8px;
  padding-left: 8px;
  border-left: 3px solid;
}
.alarm-items > li > * {
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.alarm-items > li > :is(:nth-child(2), :nth-child(3)) {
  grid-column: span 2;
}
.alarm-items small {
  text-align: end;
}
</style>
