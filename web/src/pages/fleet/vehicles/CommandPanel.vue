<script setup lang="ts">
import { ref, useTemplateRef, watch } from 'vue'
import { ActionButton, api, can, DataTable, FormDialog, PanelCard, StatusTag, useLoad, type Model } from '@/kit'
import CommandSteps from '../commands/CommandSteps.vue'
import t from '../commands/commands.messages'
import { cancelAction, orderOf, statusTag, useCommandTypes, type Command } from '../commands/commands'

const { vin, connected } = defineProps<{ vin: string; connected: boolean }>()
const { nameOf, columns, orderFields } = useCommandTypes()
const trailColumns = columns.filter(({ key }) => key !== 'vin')
const form = useTemplateRef<{ add: (initial?: object) => void }>('form')
const table = useTemplateRef<{ reload: () => Promise<void> }>('table')

/** The last command sent from here. It is asked for again until it has ended. */
const followed = ref<Command>()
let open: number | undefined
useLoad(
  async () => {
    if (!open) return
    const latest = await api.get('/commands/{id}', { params: { path: { id: open } } })
    if (latest.id === open) follow(latest)
  },
  { every: 400 },
)

function follow(command: Command) {
  followed.value = command
  open = command.endedAt ? undefined : command.id
}

watch(
  () => followed.value?.status,
  () => table.value?.reload(),
)

async function send(body: Model) {
  const sending = api.post('/vehicles/{vin}/commands', { params: { path: { vin } }, body: orderOf(body) })
  follow(await sending.finally(table.value?.reload))
}

/** A vehicle that is not connected would refuse it, so the form offers to wait ten minutes for it. */
const sendSimple = (type: string) => (connected ? send({ type }) : form.value?.add({ type, queue: true, ttlSeconds: 600 }))
</script>

<template>
  <PanelCard :title="t('title')" flush>
    <template v-if="can('command:add')" #actions>
      <ActionButton :run="() => sendSimple('lock')">{{ t('type.lock') }}</ActionButton>
      <ActionButton :run="() => sendSimple('unlock')" :confirm="connected ? t('confirmUnlock', { vin }) : undefined">
        {{ t('type.unlock') }}
      </ActionButton>
      <ActionButton :run="() => sendSimple('flash')">{{ t('type.flash') }}</ActionButton>
      <el-button @click="form?.add()">{{ t('more') }}</el-button>
    </template>
    <div v-if="followed" class="command-followed stack" role="status">
      <div class="row">
        <strong>{{ nameOf(followed) }}</strong>
        <StatusTag :tone="statusTag(followed).tone">{{ statusTag(followed).text }}</StatusTag>
      </div>
      <CommandSteps :command="followed" />
    </div>
    <DataTable
      v-if="can('command:list')"
      ref="table"
      path="/commands"
      :query="{ vin }"
      :columns="trailColumns"
      :actions="[cancelAction()]"
      :search="false"
      :page-size="10"
      :every="5000"
      :empty-text="t('none')"
      embedded
    />
    <FormDialog ref="form" :title="t('sendCommand')" :fields="orderFields" :submit="send" :submit-text="t('send')" done="">
      <template v-if="!connected" #before>
        <el-alert type="warning" :title="t('notConnected', { vin })" :closable="false" show-icon />
      </template>
    </FormDialog>
  </PanelCard>
</template>

<style>
.command-followed {
  padding: 16px;
  border-bottom: 1px solid var(--line);
}
</style>
