<script setup lang="ts">
import { useLocalStorage, useMediaQuery, useTitle } from '@vueuse/core'
import { computed, ref, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { display, useEvents, useSession } from '@/kit'
import BrandMark from './BrandMark.vue'
import HealthBanner from './HealthBanner.vue'
import MenuTree from './MenuTree.vue'
import TabBar from './TabBar.vue'
import TabPages from './TabPages.vue'
import TopBar from './TopBar.vue'
import { menuPageOf } from './menus'
import t from './shell.messages'
import { useTabs } from './tabs'

const session = useSession()
const tabs = useTabs()
const route = useRoute()
const router = useRouter()

watch(
  () => route.fullPath,
  () => route.meta.signedIn && tabs.visit(route),
  { immediate: true },
)
const trail = computed(() => tabs.trailOf(route.path))
useTitle(() => `${trail.value.at(-1)} · ${display.title}`)

// A failure leaves the rights as they were, and the server checks them anyway; a 401 ends the session by itself.
const refresh = () => void session.load().catch(() => undefined)
useEvents(
  () => session.user && '/auth/watch',
  {
    changed: refresh,
    ended: (reason: { status: number; detail: string }) => reason.status === 401 && session.end(reason.detail),
  },
  // Changes are missed while the stream is closed.
  { onOpen: refresh },
)
watch(
  () => session.expected,
  (signedIn) => {
    if (signedIn) return
    session.end(session.endedBecause)
    void router.push({ path: '/sign-in', query: session.endedBecause ? { next: route.fullPath } : {} })
  },
)

/** On a small screen the menu slides over the page, and closes once it has been used. */
const small = useMediaQuery('(width <= 900px)')
const docked = useLocalStorage('odograph.menuDocked', true)
const slidOut = ref(false)
const menuOpen = computed({
  get: () => (small.value ? slidOut.value : docked.value),
  set: (open) => ((small.value ? slidOut : docked).value = open),
})
watch(
  () => route.path,
  () => (slidOut.value = false),
)
</script>

<template>
  <div v-if="session.user" class="shell" @keydown.esc="slidOut = false">
    <a class="visually-hidden skip" href="#page" @click.prevent="($refs.page as HTMLElement).focus()">{{ t('skip') }}</a>
    <div v-if="small && menuOpen" class="shade" @click="menuOpen = false" />
    <aside v-show="menuOpen">
      <BrandMark />
      <nav :aria-label="t('menu')">
        <MenuTree :menus="session.menus" :current="menuPageOf(session.menus, route.path)?.path" />
      </nav>
    </aside>
    <div class="work">
      <TopBar v-model:menu-open="menuOpen" :trail />
      <TabBar />
      <HealthBanner />
      <main id="page" ref="page" tabindex="-1"><TabPages /></main>
    </div>
  </div>
</template>

<style scoped>
.shell {
  display: flex;
  height: 100%;
}
/* The menu is the same deep ink in both themes. */
aside {
  --el-color-primary: #35c2b4;
  display: flex;
  flex: none;
  flex-direction: column;
  width: 216px;
  border-right: 1px solid #ffffff12;
  background: #0d2126;
  color: #a9bdc1;
}
aside .brand-mark {
  min-height: 56px;
  padding: 0 14px;
  color: #fff;
}
nav {
  padding: 0 8px 12px;
  overflow-y: auto;
  scrollbar-color: #ffffff24 transparent;
  scrollbar-width: thin;
}
.work {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
}
.work > :not(main) {
  flex: none;
}
main {
  flex: 1;
  min-height: 0;
}
.skip:focus {
  position: fixed;
  z-index: 1600;
  padding: 16px;
  background: var(--surface);
}
@media (width <= 900px) {
  aside,
  .shade {
    position: fixed;
    z-index: 1500;
    inset: 0;
  }
  aside {
    width: 260px;
  }
  .shade {
    background: #0008;
  }
}
</style>
