<script setup lang="ts">
import { computed } from 'vue'
import { can, DataAge, formatAgo, formatTime, lazy, LoadState, StatusTag, useTabTitle, useUrlState } from '@/kit'
import ActivityTag from '@/live/ActivityTag.vue'
import { activityOf, useVehicleState } from '@/live/state'
import LivePanel from './LivePanel.vue'
import ProfilePanel from './ProfilePanel.vue'
import t from './vehicle.messages'

const AlarmTable = lazy(() => import('@/alarms/AlarmTable.vue'))
const ConnectionTable = lazy(() => import('@/live/ConnectionTable.vue'))
const CommandPanel = lazy(() => import('./CommandPanel.vue'))
const ConnectPanel = lazy(() => import('./ConnectPanel.vue'))
const CurvesPanel = lazy(() => import('./CurvesPanel.vue'))
const SetAsidePanel = lazy(() => import('./SetAsidePanel.vue'))
const TrackPanel = lazy(() => import('./TrackPanel.vue'))
const TripsPanel = lazy(() => import('./TripsPanel.vue'))

const { vin } = defineProps<{ vin: string }>()
const { data: state, error, loading, updatedAt, reload } = useVehicleState(vin)
const name = computed(() => state.value?.plate || vin)
useTabTitle(() => name.value)

const permissions: Record<string, string[]> = { alarms: ['alarm:list'], commands: ['command:list', 'command:add'] }
const tabs = computed(() =>
  (['overview', 'track', 'curves', 'trips', 'alarms', 'commands', 'connections', 'setAside', 'device'] as const).filter(
    (tab) => permissions[tab]?.some(can) ?? true,
  ),
)
const url = useUrlState()
const tab = computed({
  get: () => tabs.value.find((tab) => tab === url.state.value.tab) ?? 'overview',
  set: (tab) => url.set({ tab }),
})
</script>

<template>
  <LoadState :loading :error="state && error?.passing ? undefined : error" @retry="reload">
    <div v-if="state" class="stack vehicle-page">
      <header class="panel">
        <div class="row">
          <h2>{{ name }}</h2>
          <span v-if="state.plate" class="code muted">{{ state.vin }}</span>
          <ActivityTag :activity="activityOf(state)" />
          <StatusTag :tone="state.connected ? 'success' : 'info'">
            {{ t(state.connected ? 'connected' : 'notConnected') }}
          </StatusTag>
          <span v-if="state.lastSeenAt" class="muted" :title="formatTime(state.lastSeenAt)">
            {{ t('lastHeard', { ago: formatAgo(state.lastSeenAt) }) }}
          </span>
          <DataAge v-if="error" :at="updatedAt" :error />
          <StatusTag v-else-if="state.stale" tone="warning">{{ t('behind') }}</StatusTag>
        </div>
        <el-tabs v-model="tab">
          <el-tab-pane v-for="key in tabs" :key :name="key" :label="t(key)" />
        </el-tabs>
      </header>
      <template v-if="tab === 'overview'">
        <LivePanel :state @connect="tab = 'device'" />
        <ProfilePanel :vin="state.vin" @changed="reload" />
      </template>
      <TrackPanel v-else-if="tab === 'track'" :vin :newest="state.positionTs" />
      <CurvesPanel v-else-if="tab === 'curves'" :vin :newest="state.ts" />
      <ConnectionTable v-else-if="tab === 'connections'" :vin="state.vin" />
      <SetAsidePanel v-else-if="tab === 'setAside'" :vin />
      <TripsPanel v-else-if="tab === 'trips'" :vin="state.vin" :newest="state.positionTs" />
      <AlarmTable v-else-if="tab === 'alarms'" :vin="state.vin" />
      <CommandPanel v-else-if="tab === 'commands'" :vin="state.vin" :connected="state.connected" />
      <ConnectPanel v-else :vin="state.vin" />
    </div>
  </LoadState>
</template>

<style scoped>
.vehicle-page {
  min-height: 100%;
}
header {
  padding: 12px 16px 0;
}
h2 {
  margin: 0;
  font-size: 18px;
  font-weight: 600;
  letter-spacing: -0.01em;
  overflow-wrap: anywhere;
}
header :deep(.el-tabs__header) {
  margin: 0;
}
header :deep(.el-tabs__nav-wrap::after) {
  display: none;
}
</style>
