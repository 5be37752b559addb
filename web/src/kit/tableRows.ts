import { computed, watch } from 'vue'
import { request, type Query } from '@/api/client'
import { useLoad } from './load'
import type { Filter, ListPage } from './table'
import { useTree, type Nested } from './tree'
import { useUrlState, type UrlState } from './urlState'

export interface RowSource<Row> {
  /** The list, such as "/posts". */
  path: string
  filters?: readonly Filter[]
  /** Parameters that the page fixes, beside those that the user chooses. */
  query?: Query
  /** The order until the user picks one, such as "-createdAt". */
  sort?: string
  pageSize?: number
  /** Rows nest in `children` and come all at once, from `path`/tree. */
  tree?: boolean
  /** Fetches a page, when that is more than a GET of `path`. */
  load?: (query: Query) => Promise<ListPage<Row>>
  /** Reloads this often, in milliseconds. */
  every?: number
  /** In a dialog or panel: filters stay out of the address. */
  embedded?: boolean
}

/** What a table shows: its filters, order and page, and the rows that the server has for them. */
export function useTableRows<Row>(source: RowSource<Row>, nameOf: (row: Row) => string) {
  const { state, set } = useUrlState(source.embedded)
  const filterKeys = computed(() => [
    'q',
    ...(source.filters ?? []).flatMap((f) => (f.type === 'period' ? ['from', 'to'] : [f.key])),
  ])
  const chosen = computed(() =>
    Object.fromEntries(filterKeys.value.flatMap((key) => (state.value[key] ? [[key, state.value[key]]] : []))),
  )
  const page = computed(() => Number(state.value.page) || 1)
  const size = computed(() => Number(state.value.size) || (source.pageSize ?? (source.tree ? 50 : 20)))
  const sort = computed(() => state.value.sort ?? source.sort)
  // As text, so that an equal object made anew does not reload the table.
  const queryText = computed(() => JSON.stringify({ ...source.query, ...chosen.value, sort: sort.value }))
  const query = computed<Query>(() => JSON.parse(queryText.value))

  const loaded = useLoad(
    () => {
      if (source.tree) return request<ListPage<Row>>('get', `${source.path}/tree`)
      const paged = { ...query.value, page: page.value, size: size.value }
      return source.load ? source.load(paged) : request<ListPage<Row>>('get', source.path, { query: paged })
    },
    { every: source.every },
  )

  type Node = Row & Nested<Node>
  const tree = useTree<Node>(
    () => (source.tree ? ((loaded.data.value?.items ?? []) as Node[]) : []),
    () => chosen.value.q ?? '',
    nameOf,
  )
  /** A tree comes whole, and is searched and paged here. */
  const branches = computed(() => tree.branches.value.slice((page.value - 1) * size.value, page.value * size.value))
  const data = computed<ListPage<Row> | undefined>(() =>
    source.tree && loaded.data.value
      ? { items: branches.value.map(({ node }) => node), total: tree.branches.value.length }
      : loaded.data.value,
  )

  // Deleting the last rows of the last page leaves the user beyond the end.
  watch(data, (data) => {
    if (data && !data.items.length && page.value > 1)
      set({ page: String(Math.min(page.value - 1, Math.ceil(data.total / size.value)) || '') })
  })

  // A page that changes what it fixes, such as the period, starts its list again.
  if (source.embedded) watch(queryText, () => set({ page: undefined }), { flush: 'sync' })

  const narrow = (changes: UrlState) => set({ ...changes, page: undefined })
  return {
    ...loaded,
    data,
    tree: { ...tree, branches },
    state,
    query,
    page,
    size,
    sort,
    narrow,
    filtered: computed(() => Object.keys(chosen.value).length > 0),
    turnTo: (page: number) => set({ page: page > 1 ? String(page) : undefined }),
    clearFilters: () => narrow(Object.fromEntries(filterKeys.value.map((key) => [key, undefined]))),
  }
}
