<script setup lang="ts">
import { onDeactivated, ref } from 'vue'
import { ActionButton, api, PanelCard } from '@/kit'
import t from '../vehicles.messages'
import ConnectGuide from './ConnectGuide.vue'

const { vin } = defineProps<{ vin: string }>()
const secret = ref<string>()
onDeactivated(() => (secret.value = undefined))

async function rotate() {
  secret.value = (await api.post('/vehicles/{vin}/secret', { params: { path: { vin } } })).secret
}
</script>

<template>
  <PanelCard :title="t('connect')">
    <template #actions>
      <ActionButton size="small" icon="Key" permission="vehicle:edit" :confirm="t('askNewSecret', { vin })" :run="rotate">
        {{ t('newSecret') }}
      </ActionButton>
    </template>
    <ConnectGuide :vin="vin.toUpperCase()" :secret />
  </PanelCard>
</template>
