<script setup lang="ts">
import { useCountdown } from '@vueuse/core'
import { ref } from 'vue'
import { asProblem } from '@/kit'
import t from './code.messages'

/** The field for a code, with the button that asks for one. */
const props = defineProps<{ send: () => Promise<{ resendAfterSeconds: number }>; sentText?: string }>()
const code = defineModel<string>()
const { remaining, start } = useCountdown(0)
const busy = ref(false)
const outcome = ref<{ text: string; failed?: boolean }>()

async function ask() {
  busy.value = true
  try {
    start((await props.send()).resendAfterSeconds)
    outcome.value = { text: props.sentText ?? t('sent') }
  } catch (error) {
    outcome.value = { text: asProblem(error).message, failed: true }
  }
  busy.value = false
}
</script>

<template>
  <div class="code-input">
    <el-input v-model.trim="code" inputmode="numeric" autocomplete="one-time-code" maxlength="6" />
    <el-button :loading="busy" :disabled="remaining > 0" @click="ask">
      {{ remaining > 0 ? t('resendIn', { n: remaining }) : t('send') }}
    </el-button>
    <small v-if="outcome" :class="outcome.failed ? 'field-error' : 'muted'" role="status">{{ outcome.text }}</small>
  </div>
</template>

<style scoped>
.code-input {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 120px;
  gap: 4px 8px;
  width: 100%;
}
small {
  grid-column: 1 / -1;
  line-height: 1.4;
}
</style>
