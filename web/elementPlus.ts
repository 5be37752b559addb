import { readdirSync, readFileSync } from 'node:fs'
import type { Plugin } from 'vite'

const styles = 'virtual:element-plus-styles'
const exportOf = (tag: string) => tag.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase())

/**
 * Brings in only the parts of Element Plus that templates name. A component's script goes with the page that uses it.
 * The styles load at once, since they must come before the console's corrections to them.
 */
export function elementPlus(): Plugin {
  return {
    name: 'element-plus',
    enforce: 'post',
    resolveId: (id) => (id === styles ? `\0${styles}` : undefined),
    load(id) {
      if (id !== `\0${styles}`) return
      const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.vue'))
      const used = files.flatMap((file) => readFileSync(`src/${file}`, 'utf8').match(/(?<=<el-)[\w-]+/g) ?? [])
      const names = new Set([...used.sort(), 'message', 'message-box'])
      return [...names].map((name) => `import 'element-plus/es/components/${name}/style/css'`).join('\n')
    },
    transform(code, id) {
      if (!id.includes('.vue')) return
      const names = new Set<string>()
      const linked = code.replace(/_resolveComponent\(["'](el-[\w-]+)["']\)/g, (_, tag: string) => {
        names.add(exportOf(tag))
        return exportOf(tag)
      })
      if (names.size) return { code: `import { ${[...names].join(', ')} } from 'element-plus';${linked}`, map: null }
    },
  }
}
