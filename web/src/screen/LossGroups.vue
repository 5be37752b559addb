<script setup lang="ts">
import { computed } from 'vue'
import { formatNumber, type Got } from '@/kit'
import { reasonText } from '@/live/reasons'
import ShareBar from './ShareBar.vue'
import t from './screen.messages'
import { percent } from './summary'

type Losses = Got<'/live/losses'>
type Group = Losses['groups'][number]

const { losses } = defineProps<{ losses: Losses }>()
/** The key of the group whose vehicles are listed. */
const chosen = defineModel<string>()

/** Below these a group's lead may well be chance. */
const least = { excess: 0.25, lost: 3 }
const culprit = computed(() =>
  losses.groups.slice(0, 1).find((group) => group.excess >= least.excess && group.lost >= least.lost),
)
/** The server sends the group that stands out first, and so its kind comes first too. */
const kinds = computed(() => Map.groupBy(losses.groups, (group) => group.by))

function nameOf(group: Group) {
  if (group.by === 'label') return `${group.label} = ${group.value}`
  return group.by === 'reason' ? reasonText(group.value) : group.value
}
</script>

<template>
  <el-alert
    v-if="culprit"
    type="warning"
    :title="t('standsOut', { group: `${t(`by.${culprit.by}`)} ${nameOf(culprit)}` })"
    :description="t('standsOutDetail', { lost: percent(culprit.lost, losses.lost), all: percent(culprit.members, losses.total) })"
    :closable="false"
    show-icon
  />
  <el-alert v-else type="info" :title="t('nothingStandsOut')" :closable="false" show-icon />
  <section v-for="[by, groups] in kinds" :key="by">
    <header class="muted">
      <strong>{{ t(`by.${by}`) }}</strong>
      <span>{{ t('shareOfLost') }}</span>
      <span />
      <span>{{ by === 'reason' ? '' : t('shareOfAll') }}</span>
    </header>
    <button
      v-for="group in groups"
      :key="group.key"
      :class="{ culprit: group === culprit }"
      :aria-pressed="chosen === group.key"
      @click="chosen = chosen === group.key ? undefined : group.key"
    >
      <span>{{ nameOf(group) }}</span>
      <ShareBar :share="group.lost / losses.lost" :mark="group.members ? group.members / losses.total : undefined" />
      <span>{{ formatNumber(group.lost) }}</span>
      <span class="muted">{{ group.members ? percent(group.members, losses.total) : '' }}</span>
    </button>
  </section>
</template>

<style scoped>
header,
button {
  display: grid;
  grid-template-columns: minmax(0, 1.2fr) minmax(0, 1fr) 44px 72px;
  align-items: center;
  gap: 8px;
  width: 100%;
  padding: 4px 8px;
  text-align: left;
  overflow-wrap: anywhere;
}
header {
  font-size: 12px;
  white-space: nowrap;
}
:is(header, button) > :nth-child(n + 3) {
  text-align: right;
}
button {
  --bar: var(--el-color-info);
  border: 0;
  border-radius: 6px;
  background: none;
  color: inherit;
  font: inherit;
  cursor: pointer;
}
button:hover,
button[aria-pressed='true'] {
  background: var(--el-color-primary-light-9);
}
.culprit {
  --bar: var(--el-color-warning);
  font-weight: 600;
}
</style>
