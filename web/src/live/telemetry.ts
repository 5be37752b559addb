import { blank, common, formatNumber } from '@/kit'
import t from './live.messages'

const units = new Map(
  Object.entries({
    lat: '°',
    lon: '°',
    altitude: 'm',
    heading: '°',
    speed: 'km/h',
    odometer: 'km',
    range: 'km',
    soc: '%',
    voltage: 'V',
    current: 'A',
    batteryTemp: '°C',
    motorRpm: 'rpm',
    motorTorque: 'N·m',
    motorTemp: '°C',
  }),
)

export const fieldName = (field: string): string => t.of(field, 'field.')
export const fieldUnit = (field: string): string => units.get(field) ?? ''

/** A reported value with its unit. A device's own fields are shown as they were sent. */
export function formatField(field: string, value: unknown): string {
  if (value == null) return blank
  if (typeof value === 'boolean') return common(value ? 'yes' : 'no')
  if (typeof value !== 'number') return String(value)
  if (field === 'doors') return openDoors(value).join(', ') || common('no')
  return units.has(field) ? formatNumber(value, field === 'lat' || field === 'lon' ? 5 : 1, fieldUnit(field)) : String(value)
}

/** Doors are numbered from 1, the lowest bit. */
const openDoors = (bits: number) => [...bits.toString(2)].reverse().flatMap((bit, index) => (bit === '1' ? [index + 1] : []))
