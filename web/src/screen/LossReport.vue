<script setup lang="ts">
import { ref, watch } from 'vue'
import { api, common, formatNumber, formatTime, LoadState, PanelCard, PeriodPicker, StatTile, StatusTag, useLoad } from '@/kit'
import words from '@/live/live.messages'
import { reasonText } from '@/live/reasons'
import LossGroups from './LossGroups.vue'
import t from './screen.messages'
import { percent } from './summary'

/** The vehicles that went offline in a stretch of time, and what they have in common. */
const stretch = defineModel<[string, string]>({ required: true })
const group = ref<string>()
watch(stretch, () => (group.value = undefined))
const { data, error, loading, reload } = useLoad(() =>
  api.get('/live/losses', { params: { query: { from: stretch.value[0], to: stretch.value[1], group: group.value } } }),
)
</script>

<template>
  <div class="stack">
    <PeriodPicker v-model="stretch" :aria-label="t('period')" :clearable="false" />
    <small class="muted">{{ t('whyHint') }}</small>
    <LoadState :loading="loading && !data" :error :empty="!data?.lost" :empty-text="t('noLosses')" @retry="reload">
      <template v-if="data">
        <div class="tiles">
          <StatTile
            :label="t('lost')"
            :value="formatNumber(data.lost)"
            :hint="t('ofAll', { rate: percent(data.lost, data.total) })"
          />
          <StatTile :label="t('stillOffline')" :value="formatNumber(data.stillOffline)" />
        </div>
        <LossGroups v-model="group" :losses="data" />
        <PanelCard :title="t('lostVehicles')" flush>
          <el-table :data="data.vehicles" max-height="360">
            <el-table-column #default="{ row }" :label="common('vin')" min-width="160">
              <RouterLink class="code" :to="`/fleet/vehicles/${row.vin}?tab=connections`">{{ row.vin }}</RouterLink>
            </el-table-column>
            <el-table-column #default="{ row }" :label="common('time')" min-width="164">{{ formatTime(row.at) }}</el-table-column>
            <el-table-column #default="{ row }" :label="t('by.reason')" min-width="160">
              {{ reasonText(row.reason ?? '') }}
            </el-table-column>
            <el-table-column #default="{ row }" :label="common('status')" width="96">
              <StatusTag :tone="row.online ? 'success' : 'info'">{{ words(row.online ? 'online' : 'offline') }}</StatusTag>
            </el-table-column>
          </el-table>
        </PanelCard>
      </template>
    </LoadState>
  </div>
</template>
