<script setup lang="ts">
import { useTemplateRef } from 'vue'
import { api, CaptchaInput, FieldForm, type Field, type Model } from '@/kit'
import t from './shell.messages'

const props = defineProps<{ captcha: boolean }>()
const emit = defineEmits<{ done: [] }>()

const fields: Field[] = [
  { key: 'username', label: t('username'), required: true },
  { key: 'password', label: t('password'), required: true },
  { key: 'captchaAnswer', label: t('captcha'), required: true, show: () => props.captcha },
]
const picture = useTemplateRef('picture')

async function submit(_: Model, { username, password, captchaId, captchaAnswer }: Model) {
  await api.post('/auth/login', { body: { username, password, captchaId, captchaAnswer } }).catch((error: unknown) => {
    void picture.value?.renew()
    throw error
  })
}
</script>

<template>
  <FieldForm :fields :submit :submit-text="t('signIn')" @saved="emit('done')">
    <template #field-username="{ model }">
      <el-input v-model.trim="model.username" name="username" autocomplete="username" autocapitalize="none" autofocus />
    </template>
    <template #field-password="{ model }">
      <el-input v-model="model.password" name="password" type="password" autocomplete="current-password" show-password />
    </template>
    <template #field-captchaAnswer="{ model }">
      <CaptchaInput ref="picture" v-model="model.captchaAnswer" v-model:captcha-id="model.captchaId" />
    </template>
  </FieldForm>
</template>
