import { readFileSync } from 'node:fs'
import vue from '@vitejs/plugin-vue'
import { defineConfig, type Plugin } from 'vite'
import { elementPlus } from './elementPlus.ts'

/** What `build.license` cannot find: the terms of files that are not scripts, and ECharts' NOTICE. */
function notices(): Plugin {
  const sections = {
    'The Inter font': '@fontsource-variable/inter/LICENSE',
    'Land outlines: made with Natural Earth (public domain), as packed by world-atlas': 'world-atlas/LICENSE',
    'Apache ECharts': 'echarts/NOTICE',
  }
  return {
    name: 'notices',
    generateBundle() {
      const texts = Object.entries(sections).map(
        ([title, file]) => `## ${title}\n\n${readFileSync(`node_modules/${file}`, 'utf8')}`,
      )
      this.emitFile({ type: 'asset', fileName: 'notices.txt', source: texts.join('\n') })
    },
  }
}

/** The larger components, Element Plus's and the kit's. They load with the first page that shows them. */
const forSomePages =
  /components\/(table|pagination|date-picker|date-picker-panel|time-picker|upload|slider|tabs|progress)\/(?!style)|kit\/(\w*[Tt]able|RowActions|DatePicker|PeriodPicker|Sheet|index)/

export default defineConfig({
  plugins: [vue(), elementPlus(), notices()],
  resolve: {
    alias: { '@': '/src' },
    // The bundle is committed, so its bytes must not depend on where node_modules really lies.
    preserveSymlinks: true,
  },
  define: { __VUE_I18N_LEGACY_API__: false, __VUE_I18N_FULL_INSTALL__: false },
  server: { proxy: { '/api/': { target: process.env.ODOGRAPH_URL ?? 'http://127.0.0.1:8000' } } },
  build: {
    license: { fileName: 'licenses.txt' },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    rolldownOptions: {
      checks: { invalidAnnotation: false, pluginTimings: false },
      output: {
        // go:embed leaves out names that begin with an underscore, as the chunk of [vin].vue would.
        chunkFileNames: (chunk) => `assets/${chunk.name.replace(/^[_.]+/, '')}-[hash].js`,
        assetFileNames: 'assets/[hash][extname]',
        // Libraries get chunks of their own, so that a change to a page leaves them cached and unchanged in git.
        codeSplitting: {
          includeDependenciesRecursively: false,
          groups: [
            { name: 'charts', test: /node_modules\/(echarts|zrender|tslib)\// },
            { name: 'leaflet', test: /node_modules\/(leaflet|gcoord|topojson-client|world-atlas)\// },
            { name: 'libraries', test: (id) => /node_modules\/|element-plus-styles/.test(id) && !forSomePages.test(id) },
            { name: 'kit', test: (id) => /src\/(kit|api|styles)\//.test(id) && !forSomePages.test(id) },
          ],
        },
      },
    },
  },
})
