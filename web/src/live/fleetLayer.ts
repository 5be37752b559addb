import type L from 'leaflet'
import { shallowRef, watch } from 'vue'
import { api, useLoad } from '@/kit'
import { viewBox } from '@/map'
import { FleetLayer } from './markers'

const pollMs = 2000

export const viewOf = (map: L.Map) => ({ bbox: viewBox(map), zoom: map.getZoom() })

/** Keeps the vehicles of a map's view drawn on it, from the moment that `follow` is given the map. */
export function useFleetLayer(shown: { fleetId?: number; picked?: string } = {}, onPick?: (vin: string) => void) {
  const view = shallowRef<ReturnType<typeof viewOf>>()
  let layer: FleetLayer | undefined
  const ask = (view: ReturnType<typeof viewOf>) =>
    api.get('/live/map', { params: { query: { ...view, fleetId: shown.fleetId } } })
  const { data, error, updatedAt } = useLoad(async () => view.value && ask(view.value), { every: pollMs })
  watch([data, () => shown.picked], () => data.value && layer?.draw(data.value.clusters, data.value.vehicles, shown.picked))

  function follow(map: L.Map) {
    layer = new FleetLayer(map, (vin) => onPick?.(vin))
    map.on('moveend', () => (view.value = viewOf(map)))
    view.value = viewOf(map)
  }

  return { data, error, updatedAt, ask, follow }
}
