<script setup lang="ts">
import { computed, ref, useTemplateRef } from 'vue'
import {
  api,
  blank,
  common,
  FormDialog,
  LoadState,
  PanelCard,
  roleName,
  useLoad,
  useSession,
  type Field,
  type Model,
} from '@/kit'
import CodeInput from '@/shell/CodeInput.vue'
import words from '@/shell/code.messages'
import AvatarEditor from './AvatarEditor.vue'
import t from './account.messages'

type Part = 'nickname' | 'phone' | 'email' | 'password'

const { data: account, error, loading, reload } = useLoad(() => api.get('/account'))
const lines = computed<{ label: string; value?: string | null; part?: Part; closed?: boolean }[]>(() => [
  { label: t('nickname'), value: account.value?.nickname, part: 'nickname' },
  { label: t('phone'), value: account.value?.phone, part: 'phone', closed: !account.value?.canChangePhone },
  { label: t('email'), value: account.value?.email, part: 'email', closed: !account.value?.canChangeEmail },
  { label: t('password'), value: '••••••••', part: 'password' },
  { label: common('dept'), value: account.value?.dept },
  { label: t('roles'), value: account.value?.roles.map(roleName).join(', ') },
  { label: t('posts'), value: account.value?.posts.join(', ') },
])

const current: Field = { key: 'currentPassword', label: t('currentPassword'), type: 'password', required: true }
const code: Field = { key: 'code', label: words('code'), required: true }
const forms: Record<Part, { fields: Field[]; submit: (model: Model) => unknown }> = {
  nickname: {
    fields: [{ key: 'nickname', label: t('nickname'), max: 64 }],
    submit: ({ nickname }) => api.patch('/account', { body: { nickname } }).then(useSession().load),
  },
  phone: {
    fields: [current, { key: 'phone', label: t('phone'), required: true }, code],
    submit: ({ phone, code }) => api.post('/account/phone', { body: { phone, code } }),
  },
  email: {
    fields: [current, { key: 'email', label: t('email'), required: true }, code],
    submit: ({ email, code }) => api.post('/account/email', { body: { email, code } }),
  },
  password: {
    fields: [
      current,
      { key: 'password', label: t('newPassword'), type: 'password', required: true, help: t('passwordHelp') },
      { key: 'repeat', label: t('repeat'), type: 'password', required: true },
    ],
    submit({ currentPassword, password, repeat }) {
      if (password !== repeat) throw new Error(t('mismatch'))
      return api.post('/account/password', { body: { currentPassword, password } })
    },
  },
}

const part = ref<Part>('nickname')
const dialog = useTemplateRef<{ add: (initial: object) => void }>('dialog')

function change(chosen: Part) {
  part.value = chosen
  dialog.value?.add({ nickname: account.value?.nickname })
}

const sendCode = ({ phone = '', email = '', currentPassword = '' }: Model) =>
  part.value === 'phone'
    ? api.post('/account/phone/code', { body: { phone, currentPassword } })
    : api.post('/account/email/code', { body: { email, currentPassword } })
</script>

<template>
  <PanelCard>
    <LoadState :loading :error @retry="reload">
      <AvatarEditor />
      <dl>
        <div v-for="line in lines" :key="line.label">
          <dt class="muted">{{ line.label }}</dt>
          <dd>{{ line.value || blank }}</dd>
          <dd v-if="line.part" :title="line.closed ? t('notSetUp') : undefined">
            <el-button
              link
              type="primary"
              size="small"
              :disabled="line.closed"
              :aria-label="t('changeNamed', { name: line.label })"
              @click="change(line.part)"
            >
              {{ t('change') }}
            </el-button>
          </dd>
        </div>
      </dl>
    </LoadState>
    <FormDialog
      ref="dialog"
      :title="t('changeNamed', { name: t(part) })"
      :fields="forms[part].fields"
      :submit="(_, __, model) => forms[part].submit(model)"
      :width="420"
      @saved="reload"
    >
      <template #field-code="{ model }"><CodeInput v-model="model.code" :send="() => sendCode(model)" /></template>
    </FormDialog>
  </PanelCard>
</template>

<style scoped>
dl {
  margin: 16px 0 -8px;
}
dl > div {
  display: grid;
  grid-template-columns: 84px minmax(0, 1fr) auto;
  gap: 8px;
  padding: 9px 0;
  border-top: 1px solid var(--line);
}
dd {
  margin: 0;
  overflow-wrap: anywhere;
}
</style>
