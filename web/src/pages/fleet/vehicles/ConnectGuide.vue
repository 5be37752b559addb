<script setup lang="ts">
import { computed } from 'vue'
import { api, CopyText, FactList, formatAgo, LoadState, StatusTag, useLoad } from '@/kit'
import { useVehicleState } from '@/live/state'
import t from '../vehicles.messages'

/** Where and how a vehicle reports. `secret` is known only just after it was made. */
const { vin, secret } = defineProps<{ vin: string; secret?: string }>()
const { data: endpoint, error, loading, reload } = useLoad(() => api.get('/device-endpoint'))

const { data: state } = useVehicleState(vin)

const isLoopback = (name: string) => /^(localhost|127\.[\d.]+|::1)$/.test(name)
const ownHost = location.hostname.replace(/^\[|\]$/g, '')
const host = computed(() => endpoint.value?.host || ownHost)

/** One word for a POSIX shell, whatever it holds. */
const quoted = (word: string) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)
const command = computed(() =>
  [
    ...['mosquitto_pub', '-h', host.value, '-p', endpoint.value?.port ?? ''],
    ...(endpoint.value?.tls ? ['--tls-use-os-certs'] : []),
    ...['-u', vin, '-P', secret ?? 'SECRET', '-q', '1', '-t', `vehicles/${vin}/telemetry`],
    ...['-m', JSON.stringify({ lat: 31.23, lon: 121.47, speed: 42, soc: 80 })],
  ]
    .map(quoted)
    .join(' '),
)
const facts = computed(() => [
  {
    label: t('server'),
    value: `${endpoint.value?.tls ? 'mqtts' : 'mqtt'}://${host.value.includes(':') ? `[${host.value}]` : host.value}:${endpoint.value?.port}`,
    code: true,
  },
  { label: t('username'), value: vin, code: true },
  { label: t('reportTopic'), value: `vehicles/${vin}/telemetry`, code: true },
  { label: t('commandTopic'), value: `vehicles/${vin}/commands`, code: true },
])
</script>

<template>
  <div class="stack connect-guide">
    <template v-if="secret">
      <el-alert type="warning" :title="t('secretOnce')" :closable="false" show-icon />
      <CopyText :text="secret" />
    </template>
    <LoadState :loading :error @retry="reload">
      <FactList :facts />
      <span class="muted">{{ t(secret ? 'tryIt' : 'tryWithSecret') }}</span>
      <CopyText :text="command" />
      <div v-if="state" role="status">
        <StatusTag v-if="state.lastSeenAt" tone="success">{{ t('heard', { ago: formatAgo(state.lastSeenAt) }) }}</StatusTag>
        <StatusTag v-else tone="info">{{ t('waiting') }}</StatusTag>
      </div>
      <el-alert v-if="isLoopback(host) && !isLoopback(ownHost)" :title="t('loopback')" :closable="false" show-icon />
    </LoadState>
  </div>
</template>

<style scoped>
.connect-guide {
  --fact-width: 280px;
}
</style>
