<script setup lang="ts">
import { computed } from 'vue'
import { api, can, LoadState, useLoad } from '@/kit'
import t from './permissions.messages'

/** A line for each noun. What the user lacks can be taken away, but not given. */
const chosen = defineModel<string[]>({ default: () => [] })
const held = new Set(chosen.value)
const { data, error, loading, reload } = useLoad(() => api.get('/permissions'))

const firstNouns = [
  'vehicle',
  'fleet',
  'command',
  'alarm',
  'rule',
  'fence',
  'screen',
  'telemetry',
  'user',
  'role',
  'dept',
  'post',
]
const firstVerbs = ['list', 'add', 'edit', 'del']
const rank = (order: string[], word: string) => (order.includes(word) ? order.indexOf(word) : order.length)

const lines = computed(() => {
  const all = (data.value?.items ?? []).map((name) => {
    const [noun = '', verb = ''] = name.split(':')
    return { name, noun, verb }
  })
  all.sort((a, b) => rank(firstNouns, a.noun) - rank(firstNouns, b.noun))
  return [...new Set(all.map(({ noun }) => noun))].map((noun) => {
    const verbs = all.filter((each) => each.noun === noun).sort((a, b) => rank(firstVerbs, a.verb) - rank(firstVerbs, b.verb))
    return { noun, verbs, names: verbs.map(({ name }) => name) }
  })
})

/** The state of one box that stands for several permissions. */
function box(names: string[]) {
  const open = names.filter((name) => can(name) || held.has(name))
  const ticked = open.filter((name) => chosen.value.includes(name)).length
  return {
    modelValue: ticked > 0 && ticked === open.length,
    indeterminate: ticked > 0 && ticked < open.length,
    disabled: open.length === 0,
    onChange: (on: unknown) =>
      (chosen.value = [...chosen.value.filter((name) => !open.includes(name)), ...(on ? open : [])].sort()),
  }
}
</script>

<template>
  <div class="permission-picker">
    <LoadState :loading :error @retry="reload">
      <div class="line">
        <el-checkbox v-bind="box(data?.items ?? [])" :label="t('all')" />
      </div>
      <div v-for="{ noun, verbs, names } in lines" :key="noun" class="line" role="group" :aria-label="t.of(noun, 'noun.')">
        <el-checkbox v-bind="box(names)" :label="t.of(noun, 'noun.')" />
        <div>
          <el-checkbox
            v-for="{ name, verb } in verbs"
            :key="name"
            v-bind="box([name])"
            :title="name"
            :label="t.of(verb, 'verb.')"
          />
        </div>
      </div>
    </LoadState>
  </div>
</template>

<style scoped>
.permission-picker {
  width: 100%;
  max-height: 290px;
  overflow-y: auto;
  border: 1px solid var(--edge);
  border-radius: 6px;
}
.line {
  display: grid;
  grid-template-columns: 130px 1fr;
  padding: 0 12px;
  line-height: 1;
}
.line + .line {
  border-top: 1px solid var(--line);
}
.line > div > .el-checkbox {
  min-width: 64px;
  margin-right: 12px;
  font-weight: 400;
}
</style>
