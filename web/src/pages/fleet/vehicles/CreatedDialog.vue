<script setup lang="ts">
import { useRouter } from 'vue-router'
import { AppDialog, common, type Schema } from '@/kit'
import t from '../vehicles.messages'
import ConnectGuide from './ConnectGuide.vue'

/** Shows a new vehicle's secret, and forgets it on closing. */
const created = defineModel<Schema<'VehicleCredentials'>>()
const router = useRouter()

function openVehicle() {
  void router.push(`/fleet/vehicles/${created.value?.vin}`)
  created.value = undefined
}
</script>

<template>
  <AppDialog :model-value="Boolean(created)" :title="t('connect')" width="640" @update:model-value="created = undefined">
    <div v-if="created" class="stack">
      <el-alert
        v-for="warning in created.warnings"
        :key="warning"
        :title="`${created.vin}: ${warning}`"
        :closable="false"
        show-icon
      />
      <ConnectGuide :vin="created.vin" :secret="created.secret" />
    </div>
    <template #footer>
      <el-button @click="created = undefined">{{ common('close') }}</el-button>
      <el-button type="primary" @click="openVehicle">{{ t('openVehicle') }}</el-button>
    </template>
  </AppDialog>
</template>
