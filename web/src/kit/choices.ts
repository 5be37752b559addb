import { computed, type ComputedRef } from 'vue'
import { request } from '@/api/client'
import { writes } from '@/api/send'
import { useLoad } from './load'
import { inLanguage } from './messages'
import { flatten } from './tree'

export interface Choice {
  label: string
  value: string | number | boolean
  disabled?: boolean
}

/** Long enough for the cells and pickers of one page to share a request, short enough to see a colleague's edit. */
const sharedForMs = 2000
const recent = new Map<string, Promise<unknown>>()

/** A GET that many components may ask for at once. An answer from before the user's own last change is never shared. */
export function sharedGet<Body>(path: string): Promise<Body> {
  const key = `${writes} ${path}`
  if (!recent.has(key)) {
    recent.set(key, request('get', path))
    setTimeout(() => recent.delete(key), sharedForMs)
  }
  return recent.get(key) as Promise<Body>
}

interface Dictionary {
  items: { label: string; labelZh?: string; value: string }[]
}

/** A dictionary's entries, in the user's language. */
export function useDict(name: string): ComputedRef<Choice[]> {
  const { data } = useLoad(() => sharedGet<Dictionary>(`/dicts/${encodeURIComponent(name)}`))
  return computed(
    () => data.value?.items.map((item) => ({ label: inLanguage(item.label, item.labelZh), value: item.value })) ?? [],
  )
}

interface TreeNode {
  id: number
  name: string
  children?: TreeNode[]
}

/** The departments in the user's scope. */
export function useDeptTree() {
  return useLoad(async () => (await sharedGet<{ items: TreeNode[] }>('/depts/tree')).items)
}

/** Names the departments in the user's scope. */
export function useDeptName(): (id: number) => string | undefined {
  const { data } = useDeptTree()
  const names = computed(() => new Map(flatten(data.value ?? []).map((dept) => [dept.id, dept.name])))
  return (id) => names.value.get(id)
}
