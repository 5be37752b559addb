export { default as AppChart } from './AppChart.vue'
export type { ChartOption } from './echarts'
export { withGaps } from './gaps'
