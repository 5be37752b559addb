import { computed, type ComputedRef } from 'vue'
import { request } from '@/api/client'
import { useLoad } from './load'
import { inLanguage } from './messages'

export interface Choice {
  label: string
  value: string | number | boolean
  disabled?: boolean
}

/** Long enough for the cells and pickers of one page to share a request, short enough to see an edit. */
const sharedForMs = 2000
const recent = new Map<string, Promise<unknown>>()

/** A GET that many components may ask for at once. */
export function sharedGet<Body>(path: string): Promise<Body> {
  if (!recent.has(path)) {
    recent.set(path, request('get', path))
    setTimeout(() => recent.delete(path), sharedForMs)
  }
  return recent.get(path) as Promise<Body>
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

export interface TreeNode {
  id: number
  name: string
  children?: TreeNode[]
}

/** The departments in the user's scope. */
export function useDeptTree() {
  return useLoad(async () => (await sharedGet<{ items: TreeNode[] }>('/depts/tree')).items)
}

/** Every node of a tree, parents first. */
export function flatten<Node extends { children?: Node[] }>(nodes: readonly Node[]): Node[] {
  return nodes.flatMap((node) => [node, ...flatten(node.children ?? [])])
}
