import { BarChart, LineChart, PieChart, type BarSeriesOption, type LineSeriesOption, type PieSeriesOption } from 'echarts/charts'
import {
  DataZoomInsideComponent,
  GridComponent,
  LegendComponent,
  MarkAreaComponent,
  MarkLineComponent,
  TooltipComponent,
  type DataZoomComponentOption,
  type GridComponentOption,
  type LegendComponentOption,
  type TooltipComponentOption,
} from 'echarts/components'
import { init, use, type ComposeOption } from 'echarts/core'
import { CanvasRenderer } from 'echarts/renderers'
import { language, palette } from '@/kit'

use([BarChart, LineChart, PieChart, CanvasRenderer])
use([DataZoomInsideComponent, GridComponent, LegendComponent, MarkAreaComponent, MarkLineComponent, TooltipComponent])

export type ChartOption = ComposeOption<
  | BarSeriesOption
  | LineSeriesOption
  | PieSeriesOption
  | DataZoomComponentOption
  | GridComponentOption
  | LegendComponentOption
  | TooltipComponentOption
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

/** A tooltip is drawn on the canvas: as HTML it would need inline styles, and could carry users' text as markup. */
export function completed(option: ChartOption): ChartOption {
  const tooltip = { trigger: option.xAxis ? 'axis' : 'item', confine: true, ...option.tooltip, renderMode: 'richText' } as const
  return { animation: false, ...(option.legend && { grid: { top: 32 } }), ...option, tooltip }
}
