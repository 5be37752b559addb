import { ref, watch } from 'vue'
import { dark } from './display'

const variables = {
  primary: '--el-color-primary',
  success: '--el-color-success',
  warning: '--el-color-warning',
  danger: '--el-color-danger',
  info: '--el-color-info',
  blue: '--blue',
  violet: '--violet',
  text: '--text',
  muted: '--muted',
  line: '--line',
  surface: '--surface',
  raised: '--raised',
  sea: '--map-sea',
  land: '--map-land',
  coast: '--map-coast',
  grid: '--map-grid',
  font: '--el-font-family',
}

function read() {
  const style = getComputedStyle(document.documentElement)
  const entries = Object.entries(variables).map(([name, variable]) => [name, style.getPropertyValue(variable).trim()])
  return Object.fromEntries(entries) as Record<keyof typeof variables, string>
}

/** The theme's colours, for what is drawn on a canvas, where style sheets do not reach. */
export const palette = ref(read())
watch(dark, () => requestAnimationFrame(() => (palette.value = read())))
