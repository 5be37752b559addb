<script setup lang="ts">
import { useEventListener, useTitle } from '@vueuse/core'
import { login } from '@/api/send'
import { display, EmptyState, loadDisplay, LoadState, useLoad } from '@/kit'
import BrandMark from '@/shell/BrandMark.vue'
import LookSwitches from '@/shell/LookSwitches.vue'
import BigScreen from './BigScreen.vue'
import t from './screen.messages'

// The token stands after the "#", which a browser never sends, so it reaches no access log.
const token = (login.token = location.hash.slice(1))
useEventListener('hashchange', () => location.reload())
// A map reads its tile server once, when it is made.
const { loading } = useLoad(async () => token && loadDisplay())
useTitle(() => display.title)
</script>

<template>
  <main class="wall">
    <LoadState v-if="loading" loading />
    <BigScreen v-else-if="token" wall>
      <template #title><BrandMark /></template>
      <template #tools><LookSwitches /></template>
    </BigScreen>
    <EmptyState v-else class="fill" icon="Link" :text="t('linkIncomplete')" />
  </main>
</template>

<style scoped>
.wall {
  height: 100%;
  padding: var(--gap);
  overflow: auto;
}
/* A wall is read from afar. */
@media (width >= 1800px) {
  .wall {
    font-size: 15px;
  }
}
</style>
