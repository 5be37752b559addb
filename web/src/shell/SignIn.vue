<script setup lang="ts">
import { useTitle } from '@vueuse/core'
import { ref } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { api, asProblem, display, LoadState, loadTitle, useLoad, useSession } from '@/kit'
import BrandMark from './BrandMark.vue'
import LookSwitches from './LookSwitches.vue'
import PasswordReset from './PasswordReset.vue'
import PasswordSignIn from './PasswordSignIn.vue'
import SignInArt from './SignInArt.vue'
import SmsSignIn from './SmsSignIn.vue'
import t from './shell.messages'
import { useTabs } from './tabs'

const session = useSession()
const route = useRoute()
const router = useRouter()
const { data: options, error, loading, reload } = useLoad(() => api.get('/auth/options'))
useLoad(loadTitle)
useTitle(() => `${t('signIn')} · ${display.title}`)

// The tabs name vehicles of the last login, and the next may be someone else's.
useTabs().open = []

const way = ref<'password' | 'sms' | 'reset'>('password')
const ways = (['password', 'sms'] as const).map((value) => ({ value, label: t(value) }))

async function enter() {
  try {
    await session.load()
    await router.replace(route.query.next?.toString() ?? '/')
  } catch (error) {
    session.endedBecause = asProblem(error).message
  }
}
</script>

<template>
  <div class="sign-in">
    <aside>
      <SignInArt />
      <BrandMark />
      <p>{{ t('motto') }}</p>
    </aside>
    <main>
      <LookSwitches />
      <el-config-provider size="large">
        <div class="stack">
          <h1>{{ t(way === 'reset' ? 'reset' : 'signIn') }}</h1>
          <el-alert v-if="session.endedBecause" type="warning" :title="session.endedBecause" :closable="false" show-icon />
          <LoadState :loading :error @retry="reload">
            <template v-if="options">
              <el-segmented v-if="options.sms && way !== 'reset'" v-model="way" :options="ways" :aria-label="t('way')" block />
              <PasswordSignIn v-if="way === 'password'" :captcha="options.captcha" @done="enter" />
              <SmsSignIn v-else-if="way === 'sms'" :captcha="options.captcha" @done="enter" />
              <PasswordReset v-else :captcha="options.captcha" @done="way = 'password'" />
              <el-button v-if="way === 'reset'" link type="primary" @click="way = 'password'">{{ t('back') }}</el-button>
              <el-button v-else-if="options.sms" link type="primary" @click="way = 'reset'">{{ t('forgot') }}</el-button>
            </template>
          </LoadState>
        </div>
      </el-config-provider>
    </main>
  </div>
</template>

<style scoped>
.sign-in {
  display: grid;
  grid-template-columns: 1.15fr minmax(420px, 1fr);
  min-height: 100%;
}
aside {
  position: relative;
  display: flex;
  flex-direction: column;
  justify-content: space-between;
  padding: 32px 40px;
  background: #0d2126;
  color: #fff;
  isolation: isolate;
}
aside p {
  word-break: keep-all;
  max-width: 20ch;
  margin: 0;
  font-size: 30px;
  font-weight: 500;
  letter-spacing: -0.025em;
  line-height: 1.2;
}
main {
  display: flex;
  flex-direction: column;
  padding: 16px 24px 64px;
  background: var(--surface);
}
.look-switches {
  align-self: end;
}
.stack {
  gap: 16px;
  width: min(100%, 340px);
  margin: auto;
}
h1 {
  margin: 0;
  font-size: 24px;
  font-weight: 600;
  letter-spacing: -0.02em;
}
main :deep(.field-form > footer > .el-button[type='submit']) {
  flex: 1;
}
main :deep(.el-form-item__label::before) {
  display: none;
}
@media (width <= 900px) {
  .sign-in {
    grid-template: auto 1fr / minmax(0, 1fr);
  }
  aside {
    padding: 28px 24px;
  }
  aside p {
    display: none;
  }
}
</style>
