import { useLocalStorage } from '@vueuse/core'
import { watchEffect } from 'vue'
import { createI18n } from 'vue-i18n'

export type Language = 'en' | 'zh'

export const language = useLocalStorage<Language>('odograph.language', navigator.language.startsWith('zh') ? 'zh' : 'en')

const i18n = createI18n<false>({ legacy: false, locale: language.value, fallbackLocale: 'en' }).global
watchEffect(
  () => {
    i18n.locale.value = language.value
    document.documentElement.lang = language.value === 'zh' ? 'zh-CN' : 'en'
  },
  { flush: 'sync' },
)

export interface Translate<Key extends string> {
  /** `{name}` takes a value. An English message may be "one | many", chosen by the value `n`. */
  (key: Key, values?: Record<string, unknown>): string
  /** Translates a word that the server chose, such as a status, or shows it as it is when it has no message. */
  of(word: string, prefix?: string): string
}

let namespaces = 0

/** Declares a feature's messages as [English, Chinese]. The compiler refuses a missing translation and an unknown key. */
export function messages<Key extends string>(table: Record<Key, readonly [en: string, zh: string]>): Translate<Key> {
  const namespace = `m${namespaces++}`
  const column = (index: 0 | 1) =>
    Object.fromEntries(
      // vue-i18n reads "@" as a link to another message, and a dot in a key as a path.
      Object.entries<readonly [string, string]>(table).map(([key, texts]) => [flat(key), texts[index].replaceAll('@', "{'@'}")]),
    )
  i18n.mergeLocaleMessage('en', { [namespace]: column(0) })
  i18n.mergeLocaleMessage('zh', { [namespace]: column(1) })

  const translate = (key: string, values: Record<string, unknown> = {}) => i18n.t(`${namespace}.${flat(key)}`, values)
  const of = (word: string, prefix = '') => (Object.hasOwn(table, prefix + word) ? translate(prefix + word) : word)
  return Object.assign(translate, { of })
}

const flat = (key: string) => key.replace(/\W/g, (sign) => `_${sign.charCodeAt(0)}`)

/** Picks between two texts that the server holds, such as a menu's title and titleZh. */
export const inLanguage = (en: string, zh?: string | null): string => (language.value === 'zh' && zh) || en
