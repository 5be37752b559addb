<script setup lang="ts">
import { api, useLoad } from '@/kit'
import t from './commands.messages'

const { fleetId } = defineProps<{ fleetId: number }>()
const { data, loading } = useLoad(() => api.get('/vehicles', { params: { query: { fleetId, size: 1 } } }))
</script>

<template>
  <el-alert v-if="data && !loading" type="warning" :title="t('fleetSize', { n: data.total })" :closable="false" show-icon />
</template>
