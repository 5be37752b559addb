<script setup lang="ts">
import { api, formatNumber, LoadState, useLoad } from '@/kit'
import HistoryBar from './HistoryBar.vue'
import TrackReplay from './TrackReplay.vue'
import { usePeriod } from './period'
import t from './vehicle.messages'

const props = defineProps<{ vin: string; newest: number | null }>()
const period = usePeriod(props.newest)
const { data, error, loading, reload } = useLoad(() =>
  api.get('/vehicles/{vin}/track', {
    params: { path: { vin: props.vin }, query: { from: period.value[0], to: period.value[1] } },
  }),
)
</script>

<template>
  <section class="panel track-panel">
    <HistoryBar v-model="period" :vin>
      <small v-if="data?.fixes" class="muted">
        {{ t('fixes', { shown: formatNumber(data.points.length), all: formatNumber(data.fixes) }) }}
      </small>
    </HistoryBar>
    <LoadState :loading :error :empty="!data?.points.length" :empty-text="t('noFixes')" @retry="reload">
      <TrackReplay v-if="data" :points="data.points" />
    </LoadState>
  </section>
</template>

<style scoped>
.track-panel {
  flex: 1;
}
</style>
