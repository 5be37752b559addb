<script setup lang="ts">
import { watch } from 'vue'
import { api } from '@/api/client'
import t from './kit.messages'
import { useLoad } from './load'

/** A captcha serves once, so call `renew` after every request that carried it. */
const id = defineModel<string>('captchaId')
const answer = defineModel<string>()
const { data, error, reload } = useLoad(() => api.get('/auth/captcha'))
watch(data, (captcha) => {
  id.value = captcha?.id
  answer.value = ''
})
defineExpose({ renew: reload })
</script>

<template>
  <div class="captcha-input">
    <el-input v-model.trim="answer" autocomplete="off" />
    <button type="button" :title="error?.message ?? t('newCaptcha')" :aria-label="t('newCaptcha')" @click="reload">
      <img v-if="data" :src="data.image" alt="" />
    </button>
  </div>
</template>

<style>
.captcha-input {
  display: flex;
  gap: 8px;
  width: 100%;
}
.captcha-input > button {
  display: flex;
  flex: none;
  width: 120px;
  height: 40px;
  padding: 0;
  overflow: hidden;
  border: 1px solid var(--edge);
  border-radius: 6px;
  background: #fff;
  cursor: pointer;
}
.captcha-input img {
  width: 100%;
  height: 100%;
}
</style>
