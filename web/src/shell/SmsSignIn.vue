<script setup lang="ts">
import { api, type Model } from '@/kit'
import PhoneCodeForm from './PhoneCodeForm.vue'
import t from './shell.messages'

defineProps<{ captcha: boolean }>()
const emit = defineEmits<{ done: [] }>()

const submit = ({ phone, code }: Model) => api.post('/auth/sms/login', { body: { phone, code } })
</script>

<template>
  <PhoneCodeForm :captcha purpose="login" :submit :submit-text="t('signIn')" @done="emit('done')" />
</template>
