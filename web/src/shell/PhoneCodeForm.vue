<script setup lang="ts">
import { useTemplateRef } from 'vue'
import { api, CaptchaInput, FieldForm, type Field, type Model } from '@/kit'
import CodeInput from './CodeInput.vue'
import t from './code.messages'

/** Proves a phone without a login. The captcha is for asking for a code, not for using it. */
const props = defineProps<{
  captcha: boolean
  purpose: 'login' | 'reset'
  more?: Field[]
  submit: (model: Model) => unknown
  submitText: string
}>()
const emit = defineEmits<{ done: [] }>()

const fields: Field[] = [
  { key: 'phone', label: t('phone'), required: true },
  { key: 'captchaAnswer', label: t('picture'), show: () => props.captcha },
  { key: 'code', label: t('code'), required: true },
  ...(props.more ?? []),
]
const picture = useTemplateRef('picture')

const send = ({ phone = '', captchaId, captchaAnswer }: Model) =>
  api
    .post('/auth/sms/code', { body: { phone, purpose: props.purpose, captchaId, captchaAnswer } })
    .finally(() => picture.value?.renew())
</script>

<template>
  <FieldForm :fields :submit="(_, model) => submit(model)" :submit-text @saved="emit('done')">
    <template #field-phone="{ model }">
      <el-input v-model.trim="model.phone" name="phone" type="tel" autocomplete="tel" />
    </template>
    <template #field-captchaAnswer="{ model }">
      <CaptchaInput ref="picture" v-model="model.captchaAnswer" v-model:captcha-id="model.captchaId" />
    </template>
    <template #field-code="{ model }">
      <CodeInput v-model="model.code" :send="() => send(model)" :sent-text="t('sentIfKnown')" />
    </template>
  </FieldForm>
</template>
