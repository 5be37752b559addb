import { useDark, useMediaQuery } from '@vueuse/core'
import { reactive } from 'vue'
import { api } from '@/api/client'

/** Follows the system until the user chooses. VueUse's way to pause transitions is an inline style, which the policy forbids. */
export const dark = useDark({ storageKey: 'odograph.theme', disableTransition: false })

/** A phone held upright. Style sheets use the same width. */
export const narrowScreen = useMediaQuery('(width <= 600px)')

/** The settings that shape every page. A stranger learns only the title, since a tile address may hold a key. */
export const display = reactive({ title: 'odograph', timeZone: 'UTC', mapTileUrl: '', mapDatum: 'wgs84', mapAttribution: '' })

export async function loadDisplay(): Promise<void> {
  Object.assign(display, await api.get('/settings/display'))
}

export async function loadTitle(): Promise<void> {
  display.title = (await api.get('/settings/public')).title
}
