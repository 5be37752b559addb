import { useDocumentVisibility } from '@vueuse/core'
import { computed, inject, watchEffect, type InjectionKey, type Ref } from 'vue'

/** The console's tab in which a page stands. The shell provides it. */
export const ownTab: InjectionKey<{ inFront: Readonly<Ref<boolean>>; setTitle: (title: string) => void }> = Symbol('ownTab')

const visibility = useDocumentVisibility()

/** Whether anyone can see the calling component: its page is in front, in a browser tab that is too. */
export function useVisible(): Readonly<Ref<boolean>> {
  const tab = inject(ownTab, undefined)
  return computed(() => (tab?.inFront.value ?? true) && visibility.value === 'visible')
}

/** Names the tab of a page that has no menu entry. */
export function useTabTitle(title: () => string): void {
  const tab = inject(ownTab, undefined)
  watchEffect(() => tab?.setTitle(title()))
}
