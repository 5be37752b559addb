<script setup lang="ts">
import { ActionButton, download, IconButton, PeriodPicker } from '@/kit'
import t from './vehicle.messages'

/** Chooses a stretch of a vehicle's history. With `vin` it exports that stretch's reports. */
const { vin } = defineProps<{ vin?: string }>()
const period = defineModel<[string, string]>({ required: true })

function shift(lengths: number) {
  const [from, to] = [Date.parse(period.value[0]), Date.parse(period.value[1])]
  const moved = (at: number) => new Date(at + lengths * (to - from)).toISOString()
  period.value = [moved(from), moved(to)]
}

const save = (format: string) =>
  download(`/vehicles/${vin}/history/export`, { from: period.value[0], to: period.value[1], format })
</script>

<template>
  <div class="table-bar">
    <div class="history-period">
      <IconButton icon="ArrowLeft" :label="t('earlier')" @click="shift(-1)" />
      <PeriodPicker v-model="period" :aria-label="t('period')" :clearable="false" />
      <IconButton icon="ArrowRight" :label="t('later')" @click="shift(1)" />
    </div>
    <slot />
    <div v-if="vin" class="row table-buttons">
      <ActionButton icon="Download" :run="() => save('csv')">CSV</ActionButton>
      <ActionButton icon="Download" :run="() => save('gpx')">GPX</ActionButton>
    </div>
  </div>
</template>

<style scoped>
.history-period {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr) auto;
}
</style>
