import { api, useLoad, type Got } from '@/kit'
import type { Point } from '@/map'

export type VehicleState = Got<'/vehicles/{vin}/state'>

/** A vehicle's latest state, kept current. */
export const useVehicleState = (vin: string) =>
  useLoad(() => api.get('/vehicles/{vin}/state', { params: { path: { vin }, query: { fieldTimes: true } } }), { every: 2000 })

export function numberOf(state: VehicleState, field: string): number | undefined {
  const value = state.telemetry[field]
  return typeof value === 'number' ? value : undefined
}

export function positionOf(state: VehicleState): Point | undefined {
  const [lat, lon] = [numberOf(state, 'lat'), numberOf(state, 'lon')]
  return lat === undefined || lon === undefined ? undefined : { lat, lon }
}

/** The same rule as the server's map follows. */
export function activityOf(state: VehicleState): 'offline' | 'moving' | 'charging' | 'idle' {
  if (!state.online) return 'offline'
  if ((numberOf(state, 'speed') ?? 0) >= movingKmh) return 'moving'
  return state.telemetry.charging ? 'charging' : 'idle'
}

const movingKmh = 1
