<script setup lang="ts">
import { computed } from 'vue'
import { ActionButton, api, AppIcon, can, display, isOwnZone, loadDisplay, ownZone, PanelCard, useLoad } from '@/kit'
import t from './steps.messages'

/** Stands in for the big screen until a vehicle has reported. It offers only the steps that the user may take. */
const { vehicles } = defineProps<{ vehicles: number }>()
const { data: depts } = useLoad(async () =>
  can('dept:list') ? api.get('/depts', { params: { query: { size: 1 } } }) : undefined,
)
const { data: first } = useLoad(async () =>
  vehicles && can('vehicle:list') ? (await api.get('/vehicles', { params: { query: { size: 1 } } })).items[0] : undefined,
)

async function takeOwnZone() {
  await api.patch('/settings', { body: { timeZone: ownZone } })
  await loadDisplay()
}

const steps = computed(() =>
  (
    [
      { name: 'zone', offered: can('setting:edit'), done: isOwnZone(display.timeZone) },
      { name: 'company', offered: can('dept:add'), done: (depts.value?.total ?? 0) > 1 },
      { name: 'vehicles', offered: can('vehicle:add'), done: vehicles > 0 },
      { name: 'device', offered: true, done: false },
    ] as const
  ).filter((step) => step.offered),
)
</script>

<template>
  <PanelCard class="first-steps">
    <h2>{{ t('title') }}</h2>
    <p class="muted">{{ t('intro') }}</p>
    <ol>
      <li v-for="({ name, done }, index) in steps" :key="name">
        <span class="mark" :class="{ done }">
          <AppIcon v-if="done" name="Check" />
          <template v-else>{{ index + 1 }}</template>
        </span>
        <div>
          <strong>{{ t(name) }}</strong>
          <div class="muted">{{ t(`${name}Help`, { zone: display.timeZone }) }}</div>
        </div>
        <div class="row">
          <ActionButton v-if="name === 'zone' && !done" :run="takeOwnZone">{{ t('useZone', { zone: ownZone }) }}</ActionButton>
          <el-button v-else-if="name === 'company'" @click="$router.push('/system/depts')">{{ t('openDepts') }}</el-button>
          <template v-else-if="name === 'vehicles'">
            <el-button :type="done ? undefined : 'primary'" @click="$router.push('/fleet/vehicles?open=add')">
              {{ t('add') }}
            </el-button>
            <el-button @click="$router.push('/fleet/vehicles?open=import')">{{ t('import') }}</el-button>
          </template>
          <el-button
            v-else-if="name === 'device' && first"
            type="primary"
            @click="$router.push(`/fleet/vehicles/${first.vin}?tab=device`)"
          >
            {{ t('connect', { name: first.plate || first.vin }) }}
          </el-button>
        </div>
      </li>
    </ol>
  </PanelCard>
</template>

<style scoped>
.first-steps {
  place-self: start center;
  width: min(100%, 780px);
  margin-top: 5vh;
  padding: min(16px, 1vw);
}
h2 {
  margin: 0;
  font-size: 20px;
  font-weight: 600;
  letter-spacing: -0.02em;
}
p {
  margin: 4px 0 20px;
}
ol {
  margin: 0 0 -16px;
  padding: 0;
}
li {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr) auto;
  align-items: center;
  gap: 8px 16px;
  padding: 16px 0;
  border-top: 1px solid var(--line);
}
.mark {
  display: grid;
  place-content: center;
  width: 28px;
  height: 28px;
  border-radius: 50%;
  background: var(--el-color-primary-light-9);
  color: var(--el-color-primary);
  font-weight: 600;
}
.mark.done {
  background: var(--el-color-primary);
  color: var(--on-tone);
}
@media (width <= 600px) {
  .first-steps {
    height: max-content;
    margin: 0;
  }
  .row {
    grid-column: 2 / -1;
  }
}
</style>
