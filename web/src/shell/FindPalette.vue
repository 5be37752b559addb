<script setup lang="ts">
import { onKeyStroke, refDebounced, until } from '@vueuse/core'
import { computed, ref, useTemplateRef, watch } from 'vue'
import { useRouter } from 'vue-router'
import { api, AppIcon, can, icons, useLoad, useSession } from '@/kit'
import { menuPages } from './menus'
import t from './shell.messages'

const open = defineModel<boolean>({ required: true })
const session = useSession()
const router = useRouter()
const typed = ref('')
const q = computed(() => typed.value.trim())
const settled = refDebounced(q, 150)

const vehicles = useLoad(async () => {
  const q = settled.value
  const found = q && can('vehicle:list') ? await api.get('/vehicles', { params: { query: { q, size: 8 } } }) : undefined
  return { q, items: found?.items ?? [] }
})
const searching = computed(() => vehicles.data.value?.q !== q.value && !vehicles.error.value)

const results = computed(() => [
  ...menuPages(session.menus)
    .filter((page) => `${page.trail.join(' ')} ${page.path}`.toLowerCase().includes(q.value.toLowerCase()))
    .map((page) => ({ path: page.path, icon: page.icon, title: page.trail.at(-1), note: page.trail.slice(0, -1).join(' / ') })),
  ...(vehicles.data.value?.q === q.value ? vehicles.data.value.items : []).map((vehicle) => ({
    path: `/fleet/vehicles/${vehicle.vin}`,
    icon: 'Van',
    title: vehicle.plate || vehicle.vin,
    note: vehicle.vin,
  })),
])

const active = ref(0)
const list = useTemplateRef('list')
watch(q, () => (active.value = 0))

function move(step: number) {
  active.value = (active.value + step + results.value.length) % results.value.length || 0
  list.value?.children[active.value]?.scrollIntoView({ block: 'nearest' })
}

function go(path?: string) {
  if (!path) return
  open.value = false
  void router.push(path)
}

/** Someone who pastes a VIN presses Enter before it has been found. */
async function enter(event: Event) {
  if (event instanceof KeyboardEvent && event.isComposing) return
  if (!results.value.length) await until(searching).toBe(false)
  if (open.value) go(results.value[active.value]?.path)
}

onKeyStroke('k', (event) => {
  if (!event.ctrlKey && !event.metaKey) return
  event.preventDefault()
  open.value = !open.value
})
const input = useTemplateRef<HTMLElement>('input')
</script>

<template>
  <el-dialog
    v-model="open"
    class="find-palette"
    width="560"
    top="12vh"
    :show-close="false"
    :aria-label="t('find')"
    @open-auto-focus="$nextTick(() => input?.focus())"
    @opened="input?.focus()"
    @closed="typed = ''"
  >
    <el-input
      ref="input"
      v-model="typed"
      size="large"
      :prefix-icon="icons.Search"
      :placeholder="t('find')"
      :aria-label="t('find')"
      aria-controls="find-results"
      :aria-activedescendant="`find-${active}`"
      @keydown.down.prevent="move(1)"
      @keydown.up.prevent="move(-1)"
      @keydown.enter="enter"
    />
    <ul id="find-results" ref="list" role="listbox">
      <li
        v-for="(result, index) in results"
        :id="`find-${index}`"
        :key="result.path"
        role="option"
        :aria-selected="index === active"
        @mousemove="active = index"
        @click="go(result.path)"
      >
        <AppIcon :name="result.icon" />
        <span>{{ result.title }}</span>
        <small class="muted">{{ result.note }}</small>
      </li>
    </ul>
    <p v-if="!results.length && !searching" class="muted">{{ vehicles.error.value?.message ?? t('noResult') }}</p>
  </el-dialog>
</template>

<style>
.el-dialog.find-palette {
  padding: 8px;
}
.find-palette .el-dialog__header {
  display: none;
}
.find-palette ul {
  max-height: 50vh;
  margin: 6px 0 0;
  padding: 0;
  overflow-y: auto;
  list-style: none;
}
.find-palette li {
  display: flex;
  align-items: center;
  gap: 10px;
  padding: 8px 14px;
  border-radius: 6px;
  cursor: pointer;
}
.find-palette li[aria-selected='true'] {
  background: var(--el-color-primary-light-9);
}
.find-palette li > span {
  flex: 1;
}
.find-palette p {
  text-align: center;
}
</style>
