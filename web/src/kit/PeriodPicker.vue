<script setup lang="ts">
import { dayjs } from 'element-plus'
import { display, narrowScreen } from './display'
import { clockIn } from './format'
import t from './kit.messages'

/** From and to, in RFC 3339; with `days`, the first and the last day as YYYY-MM-DD. */
const { days } = defineProps<{ days?: boolean }>()
const model = defineModel<[string, string] | undefined>()
defineOptions({ inheritAttrs: false })

/** Whole days are those of the system's time zone, where it may be tomorrow already. */
const today = () => dayjs(days ? clockIn(display.timeZone) : undefined).startOf('day')
const endOfToday = () => today().add(1, 'day')
const month = () => today().startOf('month')
const spansOfDays = [
  { text: t('thisMonth'), span: () => [month(), today()] },
  { text: t('lastMonth'), span: () => [month().subtract(1, 'month'), month().subtract(1, 'day')] },
  { text: t('last7Days'), span: () => [today().subtract(6, 'day'), today()] },
  { text: t('last30Days'), span: () => [today().subtract(29, 'day'), today()] },
]
const spansOfTime = [
  { text: t('lastHour'), span: () => [dayjs().subtract(1, 'hour'), dayjs()] },
  { text: t('today'), span: () => [today(), endOfToday()] },
  { text: t('yesterday'), span: () => [today().subtract(1, 'day'), today()] },
  { text: t('last7Days'), span: () => [today().subtract(6, 'day'), endOfToday()] },
  { text: t('last30Days'), span: () => [today().subtract(29, 'day'), endOfToday()] },
]
const shortcuts = (days ? spansOfDays : spansOfTime).map(({ text, span }) => ({
  text,
  value: () => span().map((at) => at.toDate()),
}))
const wholeDays: [Date, Date] = [new Date(2000, 0, 1, 0, 0, 0), new Date(2000, 0, 1, 23, 59, 59)]

function pick(dates: [Date, Date] | null) {
  const text = (at: Date) => (days ? dayjs(at).format('YYYY-MM-DD') : at.toISOString())
  model.value = dates ? [text(dates[0]), text(dates[1])] : undefined
}
</script>

<template>
  <div class="period-picker">
    <el-date-picker
      v-bind="$attrs"
      :model-value="model?.map((at) => dayjs(at).toDate())"
      :type="days ? 'daterange' : 'datetimerange'"
      :format="days ? 'YYYY-MM-DD' : 'YYYY-MM-DD HH:mm'"
      range-separator="–"
      :start-placeholder="t('from')"
      :end-placeholder="t('to')"
      :default-time="wholeDays"
      :single-panel="narrowScreen"
      :shortcuts
      @update:model-value="pick"
    />
  </div>
</template>

<style>
.period-picker {
  display: flex;
  width: 330px;
  max-width: 100%;
}
.period-picker .el-date-editor.el-input__wrapper {
  min-width: 0;
  --el-date-editor-width: 100%;
}
.period-picker .el-range-separator {
  flex: none;
}
.period-picker .el-date-editor .el-range-input {
  flex: 1;
}
@media (width <= 600px) {
  .period-picker .el-range__icon,
  .period-picker .el-range__close-icon--hidden {
    display: none;
  }
}
</style>
