<script setup lang="ts">
import { LoadState } from '@/kit'
import AlarmItems from './AlarmItems.vue'
import { useAlarmFeed } from './alarm'

/** The latest alarms, for the big screen. It keeps the last that it had through an outage. */
const { data, error, loading, reload } = useAlarmFeed(2000)
</script>

<template>
  <LoadState :loading :error="data ? undefined : error" @retry="reload">
    <AlarmItems :alarms="data?.items ?? []" />
  </LoadState>
</template>
