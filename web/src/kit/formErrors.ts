import { ref } from 'vue'
import { asProblem } from '@/api/problem'

/** Puts each cause of a refusal at its field. What belongs to no field that is shown goes to `general`. */
export function useFormErrors() {
  const byField = ref<Record<string, string | undefined>>({})
  const general = ref('')

  function clear() {
    byField.value = {}
    general.value = ''
  }

  function show(error: unknown, shownKeys: readonly string[]) {
    const problem = asProblem(error)
    const elsewhere = problem.errors.length ? [] : [problem.message]
    for (const { field = '', message } of problem.errors) {
      // "labels.firmware" and "roleIds[2]" belong to the fields "labels" and "roleIds".
      const key = shownKeys.find((key) => field === key || field.startsWith(`${key}.`) || field.startsWith(`${key}[`))
      if (key) byField.value[key] ??= message
      else elsewhere.push(field ? `${field}: ${message}` : message)
    }
    general.value = elsewhere.join(' ')
  }

  return { byField, general, clear, show }
}
