<script setup lang="ts">
import { api, notifyDone, type Field, type Model } from '@/kit'
import PhoneCodeForm from './PhoneCodeForm.vue'
import t from './code.messages'

/** `done` means that the password is set; the user is not signed in by it. */
defineProps<{ captcha: boolean }>()
const emit = defineEmits<{ done: [] }>()

const more: Field[] = [{ key: 'password', label: t('newPassword'), type: 'password', required: true, help: t('passwordHelp') }]

async function submit({ phone, code, password }: Model) {
  await api.post('/auth/sms/reset', { body: { phone, code, password } })
  notifyDone(t('passwordSet'))
}
</script>

<template>
  <PhoneCodeForm :captcha purpose="reset" :more :submit :submit-text="t('setPassword')" @done="emit('done')" />
</template>
