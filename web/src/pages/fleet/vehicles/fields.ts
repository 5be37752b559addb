import { common, type Field } from '@/kit'
import t from '../vehicles.messages'

/** The form of a vehicle, in the list and on its own page. */
export const vehicleFields = (): Field[] => [
  { key: 'vin', label: common('vin'), required: true, only: 'add', half: true, help: t('vinHelp') },
  { key: 'plate', label: common('plate'), max: 32, half: true },
  { key: 'enabled', label: common('enabled'), type: 'switch', only: 'edit', half: true },
  { key: 'fleetId', label: common('fleet'), type: 'fleet', half: true },
  { key: 'deptId', label: common('dept'), type: 'dept', placeholder: t('ownDept'), half: true },
  { key: 'model', label: t('model'), dict: 'vehicle_model', free: true, half: true },
  { key: 'plan', label: t('plan'), dict: 'plan', free: true, half: true },
  { key: 'ownerName', label: t('ownerName'), max: 64, half: true },
  { key: 'ownerPhone', label: t('ownerPhone'), max: 32, half: true },
  { key: 'deviceSn', label: t('deviceSn'), max: 64, half: true },
  { key: 'iccid', label: t('iccid'), max: 32, half: true },
  { key: 'planExpiresAt', label: t('planExpiresAt'), type: 'datetime', half: true },
  { key: 'insuranceExpiresAt', label: t('insuranceExpiresAt'), type: 'datetime', half: true },
  { key: 'labels', label: t('labels'), type: 'pairs', cleared: {}, help: t('labelsHelp') },
]

export const labelsText = (labels: Record<string, string>): string =>
  Object.entries(labels)
    .map(([name, value]) => `${name}:${value}`)
    .join(', ')

export const setAsideReasons = [
  'bad_json',
  'not_an_object',
  'too_many_reports',
  'too_many_fields',
  'too_large',
  'bad_time',
  'time_ahead',
  'time_too_old',
  'bad_position',
  'bad_field',
  'bad_result',
] as const
