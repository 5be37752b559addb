<script setup lang="ts">
import { ref, useTemplateRef } from 'vue'
import { attempt, confirm as ask } from './feedback'
import { icons, type IconName } from './icons'
import { can } from './session'

/** An el-button that is absent without its permission, can ask first, is busy while it runs, and reports failure. */
const props = defineProps<{ run: () => unknown; permission?: string; confirm?: string; done?: string; icon?: IconName }>()
const emit = defineEmits<{ done: [] }>()
const busy = ref(false)
const label = useTemplateRef('label')

async function click() {
  if (props.confirm && !(await ask(props.confirm, label.value?.textContent ?? undefined))) return
  busy.value = true
  if (await attempt(props.run, props.done)) emit('done')
  busy.value = false
}
</script>

<template>
  <el-button v-if="can(permission)" :loading="busy" :icon="icon && icons[icon]" @click="click">
    <span ref="label"><slot /></span>
  </el-button>
</template>
