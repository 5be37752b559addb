<script setup lang="ts">
import { computed, useTemplateRef } from 'vue'
import { api, can, common, DataTable, FormDialog, icons, notifyDone, useUrlState, type Filter, type Model } from '@/kit'
import CommandSteps from './commands/CommandSteps.vue'
import FleetSizeHint from './commands/FleetSizeHint.vue'
import t from './commands/commands.messages'
import { cancelAction, orderOf, statusChoices, useCommandTypes } from './commands/commands'

const { choices, columns, orderFields } = useCommandTypes()
const { state, set } = useUrlState()
const table = useTemplateRef<{ reload: () => Promise<void> }>('table')
const toVehicle = useTemplateRef<{ add: () => void }>('toVehicle')
const toFleet = useTemplateRef<{ add: () => void }>('toFleet')

const filters = computed<Filter[]>(() => [
  { key: 'vin', label: common('vehicle'), type: 'vehicle' },
  { key: 'type', label: t('type'), options: choices.value },
  { key: 'status', label: common('status'), options: statusChoices() },
  ...(state.value.batch ? [{ key: 'batch', label: t('batch') }] : []),
])

const send = (body: Model) =>
  api.post('/vehicles/{vin}/commands', { params: { path: { vin: body.vin } }, body: orderOf(body) }).finally(table.value?.reload)

async function broadcast(body: Model) {
  const { batch, accepted, refused } = await api.post('/fleets/{id}/commands', {
    params: { path: { id: body.fleetId } },
    body: { ...orderOf(body), expected: body.expected },
  })
  notifyDone(t('broadcastDone', { accepted, refused: Object.values(refused).reduce((sum, n) => sum + n, 0) }))
  set({ batch, q: '', vin: '', type: '', status: '', page: '' })
}
</script>

<template>
  <div>
    <DataTable
      ref="table"
      path="/commands"
      :query="{ roughTotal: true }"
      :columns
      :filters
      :actions="[cancelAction()]"
      :search="t('search')"
      :every="2000"
      :empty-text="t('none')"
    >
      <template #toolbar>
        <el-button v-if="can('command:broadcast')" @click="toFleet?.add()">{{ t('sendToFleet') }}</el-button>
        <el-button v-if="can('command:add')" type="primary" :icon="icons.Promotion" @click="toVehicle?.add()">
          {{ t('sendCommand') }}
        </el-button>
      </template>
      <template #expand="{ row }"><CommandSteps :command="row" class="command-details" /></template>
    </DataTable>
    <FormDialog
      ref="toVehicle"
      :title="t('sendCommand')"
      :fields="[{ key: 'vin', label: common('vehicle'), type: 'vehicle', required: true }, ...orderFields]"
      :submit="send"
      :submit-text="t('send')"
      :done="t('accepted')"
    />
    <FormDialog
      ref="toFleet"
      :title="t('sendToFleet')"
      :fields="[
        { key: 'fleetId', label: common('fleet'), type: 'fleet', required: true },
        ...orderFields,
        { key: 'expected', label: t('expected'), type: 'number', min: 1, required: true, help: t('expectedHelp') },
      ]"
      :submit="broadcast"
      :submit-text="t('send')"
      done=""
    >
      <template #after="{ model }"><FleetSizeHint v-if="model.fleetId" :fleet-id="model.fleetId" /></template>
    </FormDialog>
  </div>
</template>

<style>
.command-details {
  max-width: min(720px, 80vw);
  padding: 8px 24px;
}
</style>
