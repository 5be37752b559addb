import { useSessionStorage } from '@vueuse/core'
import { defineStore } from 'pinia'
import { useSession } from '@/kit'
import { menuPageOf } from './menus'
import t from './shell.messages'

export interface Tab {
  path: string
  /** With the query string, where the page keeps its filters. */
  fullPath: string
  title?: string
}

/** Each open page stays in memory. */
const mostTabs = 12

export const useTabs = defineStore('tabs', () => {
  const session = useSession()
  const open = useSessionStorage<Tab[]>('odograph.tabs', [])
  const find = (path: string) => open.value.find((tab) => tab.path === path)

  function visit({ path, fullPath }: Tab) {
    const known = find(path)
    if (known) known.fullPath = fullPath
    else open.value = [...open.value, { path, fullPath }].slice(-mostTabs)
  }

  /** The titles from the top of the menu down to a page. */
  function trailOf(path: string): string[] {
    if (path === '/account') return [t('account')]
    const page = menuPageOf(session.menus, path)
    if (page?.path === path) return page.trail
    return [...(page?.trail ?? []), find(path)?.title ?? path.slice(path.lastIndexOf('/') + 1)]
  }

  return { open, find, visit, trailOf }
})
