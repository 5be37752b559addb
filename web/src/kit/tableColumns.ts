import { useLocalStorage } from '@vueuse/core'
import { computed } from 'vue'
import type { Column } from './table'

/** Which of a list's columns are shown. Only the user's own choices are kept, so a column that a later version adds appears as it was meant to. */
export function useColumnChoice<Row>(table: { path: string; columns: readonly Column<Row>[] }) {
  const key = `odograph.columns.${table.path.replace(/\/.*\//, '/*/')}`
  const choices = useLocalStorage<Record<string, boolean>>(key, {}, { writeDefaults: false })
  const shownColumns = computed(() => table.columns.filter((column) => choices.value[column.key] ?? !column.hidden))
  const shownKeys = computed({
    get: () => shownColumns.value.map((column): string => column.key),
    set: (keys) => (choices.value = Object.fromEntries(table.columns.map((column) => [column.key, keys.includes(column.key)]))),
  })
  return { shownColumns, shownKeys }
}
