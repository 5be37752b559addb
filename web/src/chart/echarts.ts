import { BarChart, LineChart, type BarSeriesOption, type LineSeriesOption } from 'echarts/charts'
import {
  GridComponent,
  LegendComponent,
  MarkAreaComponent,
  TooltipComponent,
  type GridComponentOption,
  type LegendComponentOption,
  type TooltipComponentOption,
} from 'echarts/components'
import { init, use, type ComposeOption } from 'echarts/core'
import { CanvasRenderer } from 'echarts/renderers'
import { language, palette } from '@/kit'

use([BarChart, LineChart, CanvasRenderer, GridComponent, LegendComponent, MarkAreaComponent, TooltipComponent])

export type ChartOption = ComposeOption<
  BarSeriesOption | LineSeriesOption | GridComponentOption | LegendComponentOption | TooltipComponentOption
>

function theme() {
  const colour = palette.value
  const axis = {
    axisLine: { lineStyle: { color: colour.line } },
    axisTick: { show: false },
    axisLabel: { color: colour.muted, fontSize: 11, hideOverlap: true },
    splitLine: { lineStyle: { color: colour.line } },
    nameTextStyle: { color: colour.muted },
  }
  return {
    color: [colour.primary, colour.blue, colour.warning, colour.violet, colour.danger, colour.success, colour.info],
    textStyle: { fontFamily: colour.font },
    grid: { left: 4, right: 12, top: 12, bottom: 4, outerBoundsMode: 'same', outerBoundsContain: 'all' },
    categoryAxis: axis,
    valueAxis: axis,
    timeAxis: axis,
    line: { showSymbol: false, lineStyle: { width: 1.5 } },
    bar: { barMaxWidth: 28 },
    legend: {
      top: 0,
      right: 0,
      left: 'auto',
      bottom: 'auto',
      icon: 'roundRect',
      itemWidth: 10,
      itemHeight: 4,
      textStyle: { color: colour.muted },
    },
    tooltip: { backgroundColor: colour.raised, borderColor: colour.line, textStyle: { color: colour.text, fontSize: 12 } },
  }
}

export const createChart = (element: HTMLElement) => init(element, theme(), { locale: language.value.toUpperCase() })

export type Chart = ReturnType<typeof createChart>

/** A tooltip is drawn on the canvas: as HTML it would need inline styles, and could carry users' text as markup. */
export function draw(chart: Chart, option: ChartOption): void {
  const tooltip = { trigger: 'axis', confine: true, ...option.tooltip, renderMode: 'richText' } as const
  const whole = { animation: false, ...(option.legend && { grid: { top: 32 } }), ...option, tooltip }
  chart.setOption(whole, { replaceMerge: ['series', 'xAxis', 'yAxis'] })
}
