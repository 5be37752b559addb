import { inLanguage } from '@/kit'
import type { Menu } from '@/kit/session'

export interface MenuPage {
  path: string
  icon?: string
  /** The titles from the top of the menu down to this page. */
  trail: string[]
}

export const menuTitle = (menu: Menu): string => inLanguage(menu.title, menu.titleZh)

/** The menu's entries that open a page of the console, in order. */
export function menuPages(menus: readonly Menu[], above: string[] = []): MenuPage[] {
  return menus.flatMap((menu) => {
    const trail = [...above, menuTitle(menu)]
    if (menu.children?.length) return menuPages(menu.children, trail)
    return menu.path?.startsWith('/') ? [{ path: menu.path, icon: menu.icon, trail }] : []
  })
}

/** The entry for a path, or else for the list that it lies under: /fleet/vehicles for /fleet/vehicles/VIN. */
export function menuPageOf(menus: readonly Menu[], path: string): MenuPage | undefined {
  const pages = menuPages(menus)
  return pages.find((page) => page.path === path) ?? pages.find((page) => path.startsWith(`${page.path}/`))
}
