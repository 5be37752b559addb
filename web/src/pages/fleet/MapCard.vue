<script setup lang="ts">
import { computed, watch } from 'vue'
import { common, FactList, formatAgo, IconButton, LoadState } from '@/kit'
import ActivityTag from '@/live/ActivityTag.vue'
import { activityOf, positionOf, useVehicleState } from '@/live/state'
import { fieldName, formatField } from '@/live/telemetry'
import type { Point } from '@/map'
import t from './map.messages'

/** The vehicle that is picked on the map. */
const { vin } = defineProps<{ vin: string }>()
const emit = defineEmits<{ close: []; located: [at: Point] }>()
const { data: state, error, loading, reload } = useVehicleState(vin)

const position = computed(() => state.value && positionOf(state.value))
watch(position, (at) => at && emit('located', at), { once: true })
const facts = computed(() => [
  ...['speed', 'soc', 'range'].map((field) => ({
    label: fieldName(field),
    value: formatField(field, state.value?.telemetry[field]),
  })),
  { label: t('lastSeen'), value: formatAgo(state.value?.lastSeenAt) },
])
</script>

<template>
  <section class="map-card stack picked-vehicle">
    <header class="row">
      <strong>{{ state?.plate || vin }}</strong>
      <ActivityTag v-if="state" :activity="activityOf(state)" />
      <IconButton icon="Close" :label="common('close')" @click="emit('close')" />
    </header>
    <LoadState :loading :error @retry="reload">
      <span v-if="state?.plate" class="code muted">{{ vin }}</span>
      <FactList :facts />
      <span v-if="!position" class="muted">{{ t('noPosition') }}</span>
      <RouterLink :to="`/fleet/vehicles/${vin}`">{{ t('open') }}</RouterLink>
      <RouterLink :to="`/fleet/vehicles/${vin}?tab=track`">{{ t('track') }}</RouterLink>
    </LoadState>
  </section>
</template>

<style scoped>
.picked-vehicle {
  --fact-width: 100px;
  gap: 6px;
  width: 280px;
  padding-bottom: 12px;
}
header > .el-button {
  margin: 0 -6px 0 auto;
}
</style>
