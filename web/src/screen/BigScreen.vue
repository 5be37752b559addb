<script setup lang="ts">
import { useFullscreen } from '@vueuse/core'
import { computed } from 'vue'
import { useRouter } from 'vue-router'
import AlarmFeed from '@/alarms/AlarmFeed.vue'
import {
  can,
  DataAge,
  EmptyState,
  formatNumber,
  formatTime,
  IconButton,
  lazy,
  LoadState,
  now,
  PanelCard,
  StatTile,
  StatusTag,
} from '@/kit'
import words from '@/live/live.messages'
import ChargeChart from './ChargeChart.vue'
import OnlineRatePanel from './OnlineRatePanel.vue'
import ShareBar from './ShareBar.vue'
import t from './screen.messages'
import { percent, useSummary } from './summary'

const FirstSteps = lazy(() => import('./FirstSteps.vue'))
const FleetMap = lazy(() => import('@/live/FleetMap.vue'))

/** The whole fleet at a glance, in the console and on a wall. The slots are the two ends of its top line. */
defineProps<{ wall?: boolean }>()
defineSlots<{ title?: () => unknown; tools?: () => unknown }>()
const { summary, error, updatedAt } = useSummary()
const fullScreen = useFullscreen()
const router = useRouter()
const openVehicle = (vin: string) => can('vehicle:list') && router.push(`/fleet/vehicles/${vin}`)

/** A report that was set aside counts: the screen says what was wrong with it. */
const unheard = computed(() => summary.value?.neverSeen === summary.value?.total && !summary.value?.setAside.length)
const tiles = computed(() => {
  if (!summary.value) return []
  const { total, neverSeen, online, moving, charging, alarming, connected, reportsPerSecond } = summary.value
  const share = (count: number) => ({ value: count, hint: t('ofAll', { rate: percent(count, total) }) })
  return [
    { label: words('total'), value: total, hint: t('neverSeen', { count: formatNumber(neverSeen) }) },
    { label: words('online'), ...share(online) },
    { label: words('moving'), ...share(moving), tone: 'primary' as const },
    { label: words('charging'), ...share(charging), tone: 'warning' as const },
    { label: words('alarming'), ...share(alarming), tone: alarming ? ('danger' as const) : undefined },
    { label: t('reports'), value: reportsPerSecond, hint: t('connected', { count: formatNumber(connected) }) },
  ]
})
</script>

<template>
  <div class="big-screen" :class="{ full: fullScreen.isFullscreen.value }">
    <header class="row">
      <slot name="title" />
      <time class="muted">{{ formatTime(now) }}</time>
      <DataAge :at="updatedAt" :stale-after="6000" :error />
      <StatusTag v-if="summary?.stale" tone="warning">{{ t('behind') }}</StatusTag>
      <div class="row">
        <slot name="tools" />
        <IconButton icon="FullScreen" :label="t('fullScreen')" @click="fullScreen.toggle" />
      </div>
    </header>
    <EmptyState v-if="error && !error.passing" icon="Lock" :text="error.status === 401 ? t('linkEnded') : error.message" />
    <LoadState v-else-if="!summary" loading />
    <FirstSteps v-else-if="!wall && unheard" :vehicles="summary.total" />
    <EmptyState v-else-if="!summary.total" icon="Van" :text="t('noVehicles')" />
    <div v-else class="board">
      <div class="tiles">
        <StatTile
          v-for="tile in tiles"
          :key="tile.label"
          v-bind="tile"
          :value="formatNumber(tile.value, tile.value < 10 ? 1 : 0)"
        />
      </div>
      <PanelCard class="map" flush><FleetMap @pick="openVehicle" /></PanelCard>
      <PanelCard class="fleets" :title="t('fleets')">
        <span v-if="!summary.fleets.length" class="muted">{{ t('noFleets') }}</span>
        <ol>
          <li v-for="fleet in summary.fleets" :key="fleet.id" :title="percent(fleet.online, fleet.total)">
            <span>{{ fleet.name }}</span>
            <ShareBar :share="fleet.online / fleet.total" />
            <span>
              {{ formatNumber(fleet.online) }}
              <small class="muted">/ {{ formatNumber(fleet.total) }}</small>
            </span>
          </li>
        </ol>
      </PanelCard>
      <PanelCard v-if="wall || can('alarm:list') || can('screen:view')" class="alarms" :title="t('alarmFeed')">
        <AlarmFeed />
      </PanelCard>
      <OnlineRatePanel class="rate" />
      <PanelCard class="charge" :title="t('charge')"><ChargeChart :bands="summary.soc" /></PanelCard>
      <PanelCard class="aside" :title="t('setAside')">
        <span v-if="!summary.setAside.length" class="muted">{{ t('nothingAside') }}</span>
        <ol>
          <li v-for="{ reason, reports, vehicles } in summary.setAside" :key="reason">
            <RouterLink v-if="can('vehicle:list')" :to="`/fleet/vehicles?setAside=${reason}`">
              {{ words.of(reason, 'aside.') }}
            </RouterLink>
            <span v-else>{{ words.of(reason, 'aside.') }}</span>
            <small class="muted">{{ t('fromVehicles', { n: vehicles }) }}</small>
            <span>{{ formatNumber(reports) }}</span>
          </li>
        </ol>
      </PanelCard>
    </div>
  </div>
</template>

<style scoped>
.big-screen {
  display: grid;
  grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
  gap: 8px;
  height: 100%;
  container-type: inline-size;
}
.big-screen.full {
  position: fixed;
  z-index: 1700;
  inset: 0;
  padding: var(--gap);
  overflow: auto;
  background: var(--page);
}
header > .row {
  gap: 0;
  margin-left: auto;
}
.board {
  --stat-size: clamp(22px, 2.2cqw, 56px);
  display: grid;
  grid-template:
    'tiles tiles tiles' auto
    'map map alarms' minmax(150px, 1fr)
    'map map fleets' minmax(150px, 1fr)
    'rate charge aside' minmax(180px, 0.95fr)
    / minmax(0, 2fr) minmax(0, 1.1fr) minmax(300px, 1.1fr);
  gap: var(--gap);
}
.tiles {
  --least: 130px;
  grid-area: tiles;
}
.tiles > * {
  padding-block: 8px;
}
.map {
  grid-area: map;
}
.alarms {
  grid-area: alarms;
}
.fleets {
  grid-area: fleets;
}
.rate {
  grid-area: rate;
}
.charge {
  grid-area: charge;
}
.aside {
  grid-area: aside;
}
.board :deep(.panel > header) {
  min-height: 36px;
  padding: 4px 12px 0;
  border: 0;
}
.board :deep(.panel-body:not(.flush)) {
  padding: 2px 12px 10px;
  overflow: hidden auto;
  scrollbar-width: thin;
}
ol {
  display: grid;
  grid-template-columns: fit-content(55%) minmax(0, 1fr) auto;
  gap: 4px 12px;
  margin: 0;
  padding: 0;
}
.aside ol {
  grid-template-columns: minmax(0, 1fr) auto auto;
}
li {
  display: grid;
  grid-column: 1 / -1;
  grid-template-columns: subgrid;
  align-items: center;
  white-space: nowrap;
}
li > :first-child {
  overflow: hidden;
  text-overflow: ellipsis;
}
li > :last-child {
  text-align: right;
}
@container (width > 860px) {
  .board:not(:has(.alarms)) .fleets {
    grid-row-start: alarms;
  }
}
@container (width <= 860px) {
  .board {
    grid-template:
      'tiles' auto 'map' 360px 'rate' 220px 'alarms' fit-content(260px)
      'fleets' auto 'charge' 200px 'aside' auto / minmax(0, 1fr);
    height: max-content;
  }
}
</style>
