<script setup lang="ts">
import { ref } from 'vue'
import { IconButton, LoadState } from '@/kit'
import AlarmItems from './AlarmItems.vue'
import { useAlarmFeed } from './alarm'
import t from './alarms.messages'

const { data, error, loading, reload } = useAlarmFeed(10_000)
const open = ref(false)
</script>

<template>
  <el-popover
    v-model:visible="open"
    trigger="click"
    placement="bottom-end"
    :width="340"
    :persistent="false"
    @before-enter="reload"
  >
    <template #reference>
      <el-badge :value="data?.new" :hidden="!data?.new" class="alarm-bell">
        <IconButton icon="Bell" :label="t('bell', { count: data?.new ?? 0 })" />
      </el-badge>
    </template>
    <LoadState :loading :error @retry="reload">
      <div class="stack" @click="open = false">
        <AlarmItems :alarms="data?.items.slice(0, 8) ?? []" />
        <RouterLink to="/alarms/list">{{ t('seeAll') }}</RouterLink>
      </div>
    </LoadState>
  </el-popover>
</template>

<style scoped>
/* The count grows to the right from the bell's shoulder, so that it never hides the bell. */
.alarm-bell {
  --el-badge-size: 15px;
  --el-badge-font-size: 10px;
  --el-badge-padding: 4px;
  margin-right: 4px;
}
.alarm-bell :deep(.el-badge__content.is-fixed) {
  inset: -2px auto auto 19px;
  transform: none;
  color: var(--on-tone);
  pointer-events: none;
}
</style>
