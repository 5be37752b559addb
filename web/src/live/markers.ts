import './markers.css'
import L from 'leaflet'
import { formatNumber, language, type Got } from '@/kit'
import { toMap, type Point } from '@/map'
import t from './live.messages'
import { formatField } from './telemetry'

type Marked = Got<'/live/map'>['vehicles'][number]
type Cluster = Got<'/live/map'>['clusters'][number]

const pin = (className: string, size: number) =>
  L.divIcon({ className, iconSize: [size, size], html: document.createElement('i') })

/** An arrow for a vehicle that drives, and a dot for any other. Dress it once it is on a map. */
export const vehicleMarker = (at: L.LatLng): L.Marker => L.marker(at, { icon: pin('vehicle-marker', 22), keyboard: false })

interface Dress {
  status: string
  heading?: number
  alarming?: boolean
  picked?: boolean
}

export function dress(marker: L.Marker, { status, heading, alarming = false, picked = false }: Dress): void {
  const element = marker.getElement()
  if (!element) return
  Object.assign(element.dataset, { status, alarming, picked, arrow: status === 'moving' && heading != null })
  element.style.setProperty('--heading', `${heading ?? 0}deg`)
}

/** How many of its last positions trail behind a vehicle. */
const trailLength = 30
const longestPauseMs = 10_000

/** Draws the server's clusters and single vehicles. A vehicle keeps its marker, which glides to each new position. */
export class FleetLayer {
  private readonly vehicles = new Map<string, { marker: L.Marker; trail: L.LatLng[] }>()
  private readonly trails = L.polyline([], { className: 'trails', weight: 2, opacity: 0.3, interactive: false })
  private readonly clusters: L.Marker[] = []
  private drawnAt = 0

  constructor(
    private readonly map: L.Map,
    private readonly onPick: (vin: string) => void,
  ) {
    this.trails.addTo(map)
    // A change of zoom moves every marker on the screen, and that is no journey.
    map.on('viewprereset zoomstart', () => map.getContainer().classList.remove('gliding'))
  }

  draw(clusters: Cluster[], vehicles: Marked[], picked?: string): void {
    // After a pause, as in a hidden tab, a straight line to the new position would be no road that was driven.
    if (Date.now() - this.drawnAt > longestPauseMs) for (const { trail } of this.vehicles.values()) trail.length = 0
    this.drawnAt = Date.now()
    this.map.getContainer().classList.add('gliding')
    this.drawClusters(clusters)
    const gone = new Set(this.vehicles.keys())
    for (const vehicle of vehicles) {
      gone.delete(vehicle.vin)
      this.drawVehicle(vehicle, vehicle.vin === picked)
    }
    for (const vin of gone) {
      this.vehicles.get(vin)?.marker.remove()
      this.vehicles.delete(vin)
    }
    // The newest position is left out: the marker is still on its way there.
    this.trails.setLatLngs([...this.vehicles.values()].map(({ trail }) => trail.slice(0, -1)))
  }

  private place(point: Point) {
    return toMap(point, this.map.getCenter().lng)
  }

  private drawVehicle(vehicle: Marked, picked: boolean) {
    const { vin } = vehicle
    const at = this.place(vehicle)
    const known = this.vehicles.get(vin)
    const marker = known?.marker ?? vehicleMarker(at).on('click', () => this.onPick(vin))
    const trail = [...(known?.trail ?? []), at].slice(-trailLength)
    this.vehicles.set(vin, { marker: marker.setLatLng(at).addTo(this.map), trail })
    dress(marker, { ...vehicle, picked })
    const element = marker.getElement()
    if (!element) return
    element.dataset.vin = vin
    element.title = [vehicle.plate ? `${vehicle.plate} ${vin}` : vin, t(vehicle.status), formatField('speed', vehicle.speed), formatField('soc', vehicle.soc)].join(' · ')
  }

  /** Clusters have no identity. Their markers are used again all the same, so that a redraw cannot swallow a click. */
  private drawClusters(clusters: Cluster[]) {
    for (const spare of this.clusters.splice(clusters.length)) spare.remove()
    const compact = new Intl.NumberFormat(language.value, { notation: 'compact' })
    clusters.forEach((cluster, index) => {
      const at = this.place(cluster)
      const element = (this.clusters[index] ??= this.clusterMarker(at)).setLatLng(at).getElement()
      if (!element?.firstChild) return
      const [count, online, alarming] = [cluster.count, cluster.online, cluster.alarming].map((n) => formatNumber(n))
      element.firstChild.textContent = compact.format(cluster.count)
      element.title = t('cluster', { count, online, alarming })
      element.dataset.alarming = String(cluster.alarming > 0)
      element.style.setProperty('--size', `${24 + 6 * Math.log10(cluster.count)}px`)
      element.style.setProperty('--online', `${(100 * cluster.online) / cluster.count}%`)
    })
  }

  private clusterMarker(at: L.LatLng) {
    const marker = L.marker(at, { icon: pin('cluster-marker', 30) }).addTo(this.map)
    const open = () => this.map.setView(marker.getLatLng(), this.map.getZoom() + 3)
    return marker.on('click', open).on('keypress', ({ originalEvent }) => originalEvent.key === 'Enter' && open())
  }
}
