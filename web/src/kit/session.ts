import { useLocalStorage } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, ref, shallowRef } from 'vue'
import { api, apiUrl, type Got } from '@/api/client'
import { asProblem } from '@/api/problem'
import { loadDisplay } from './display'

export interface Menu {
  id: number
  title: string
  titleZh?: string
  path?: string
  icon?: string
  children?: Menu[]
}

/** Who is signed in, and what they may do. */
export const useSession = defineStore('session', () => {
  const me = shallowRef<Got<'/auth/me'>>()
  /** Why the last login ended, for the sign-in page. */
  const endedBecause = ref('')
  /** The cookie is hidden from scripts. This note of it spares a stranger a refused request, and reaches other browser tabs. */
  const expected = useLocalStorage('odograph.signedIn', false, { flush: 'sync' })

  const user = computed(() => me.value?.user)
  const avatar = computed(() =>
    user.value?.avatarAt ? apiUrl(`/users/${user.value.id}/avatar`, { v: user.value.avatarAt }) : undefined,
  )
  /** Smaller is stronger. */
  const level = computed(() => me.value?.level ?? Infinity)
  const name = computed(() => user.value?.nickname || user.value?.username || '')
  const initial = computed(() => [...name.value][0]?.toUpperCase())
  const menus = computed<Menu[]>(() => me.value?.menus ?? [])
  const permissions = computed(() => new Set(me.value?.permissions))

  let endings = 0
  let signingOut = false

  /** Reads the user, permissions and menus. Call it after any way of signing in. */
  async function load() {
    const before = endings
    // Without the display settings the defaults serve, and the page's own requests will name the trouble.
    const [answer] = await Promise.all([api.get('/auth/me'), me.value ?? loadDisplay().catch(() => undefined)])
    if (endings !== before) return // it tells of a login that has ended meanwhile
    me.value = answer
    expected.value = true
    endedBecause.value = ''
  }

  function end(reason = '') {
    if (!me.value && !expected.value) return
    endings++
    endedBecause.value = signingOut ? '' : reason
    me.value = undefined
    expected.value = false
  }

  /** Picks up the login of an earlier visit, if it still holds. */
  async function resume() {
    if (me.value || !expected.value) return
    await load().catch((error: unknown) => (endedBecause.value = asProblem(error).message))
  }

  async function signOut() {
    // The server tells the open streams, and they may hear it before the reply comes.
    signingOut = true
    await api.post('/auth/logout').finally(() => (signingOut = false))
    end()
  }

  return { user, name, initial, avatar, level, menus, permissions, expected, endedBecause, load, resume, end, signOut }
})

/** Whether the user holds a permission. None at all is held by everyone. */
export const can = (permission?: string): boolean => !permission || useSession().permissions.has(permission)
