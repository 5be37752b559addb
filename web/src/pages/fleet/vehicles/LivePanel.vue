<script setup lang="ts">
import { computed } from 'vue'
import { EmptyState, FactList, formatAgo, formatTime, lazy, PanelCard, StatTile } from '@/kit'
import { activityOf, numberOf, positionOf, type VehicleState } from '@/live/state'
import { fieldName, formatField } from '@/live/telemetry'
import t from './vehicle.messages'

const PositionMap = lazy(() => import('./PositionMap.vue'))

const { state } = defineProps<{ state: VehicleState }>()
defineEmits<{ connect: [] }>()

/** Each field keeps its own time. One that lags the newest report by more than this says how old it is. */
const laggingMs = 5 * 60_000
const headline = ['speed', 'soc', 'range', 'odometer']

function factOf(field: string) {
  const at = state.fieldTimes?.[field]
  return {
    label: fieldName(field),
    value: formatField(field, state.telemetry[field]),
    hint: at ? t('asOf', { time: formatTime(at) }) : undefined,
    age: at && state.ts && state.ts - at > laggingMs ? formatAgo(at) : undefined,
  }
}
const facts = computed(() =>
  Object.keys(state.telemetry)
    .filter((field) => !headline.includes(field))
    .map(factOf)
    .map(({ age, ...fact }) => (age ? { ...fact, value: `${fact.value} (${age})` } : fact)),
)
const position = computed(() => positionOf(state))
const soc = computed(() => numberOf(state, 'soc'))
</script>

<template>
  <PanelCard v-if="!state.ts">
    <EmptyState icon="Connection" :text="t('neverReported')">
      <el-button type="primary" @click="$emit('connect')">{{ t('device') }}</el-button>
    </EmptyState>
  </PanelCard>
  <template v-else>
    <div class="tiles">
      <StatTile
        v-for="field in headline"
        :key="field"
        :label="fieldName(field)"
        :value="factOf(field).value"
        :hint="factOf(field).age"
        :title="factOf(field).hint"
      >
        <el-progress
          v-if="field === 'soc' && soc !== undefined"
          :percentage="soc"
          :show-text="false"
          :stroke-width="4"
          :status="soc < 20 ? 'exception' : undefined"
        />
      </StatTile>
    </div>
    <div class="panels">
      <PanelCard :title="t('position')" flush>
        <template #actions>
          <small v-if="state.positionTs" class="muted">{{ t('asOf', { time: formatTime(state.positionTs) }) }}</small>
        </template>
        <PositionMap v-if="position" :at="position" :status="activityOf(state)" :heading="numberOf(state, 'heading')" />
        <EmptyState v-else icon="Location" :text="t('noPosition')" />
      </PanelCard>
      <PanelCard :title="t('liveValues')">
        <template #actions>
          <small class="muted">{{ t('asOf', { time: formatTime(state.ts) }) }}</small>
        </template>
        <FactList :facts :style="{ '--fact-width': '120px' }" />
      </PanelCard>
    </div>
  </template>
</template>
