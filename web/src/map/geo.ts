// Everything outside the map is WGS-84 with longitudes from -180 to 180. The map has the datum of its tiles, and
// longitudes that run on beyond 180 as the world repeats. These functions are the only way from one to the other.
import gcoord from 'gcoord'
import L from 'leaflet'
import { display } from '@/kit'

export interface Point {
  lat: number
  lon: number
}

/** The longitude, give or take whole turns, that is nearest to `near`. */
export const nearestTurn = (lon: number, near: number): number => lon - 360 * Math.round((lon - near) / 360)

const shifted = () => display.mapDatum === 'gcj02' && display.mapTileUrl !== ''

/** Where to draw a point: in the copy of the world that is nearest to the longitude `near`. */
export function toMap({ lat, lon }: Point, near = lon): L.LatLng {
  const [x, y] = shifted() ? gcoord.transform([lon, lat], gcoord.WGS84, gcoord.GCJ02) : [lon, lat]
  return L.latLng(y, nearestTurn(x, near))
}

/** The place that a user pointed at, to be stored. */
export function fromMap({ lat, lng }: L.LatLng): Point {
  const lon = nearestTurn(lng, 0)
  const [x, y] = shifted() ? gcoord.transform([lon, lat], gcoord.GCJ02, gcoord.WGS84) : [lon, lat]
  return { lat: y, lon: x }
}

/** A track or outline, each step taking the short way round. */
export function pathToMap(points: readonly Point[], near = points[0]?.lon): L.LatLng[] {
  return points.map((point) => {
    const drawn = toMap(point, near)
    near = drawn.lng
    return drawn
  })
}

/** Shows all of some drawn points. */
export function fit(map: L.Map, points: L.LatLng[], maxZoom = 15): void {
  if (points.length) map.fitBounds(L.latLngBounds(points), { padding: [56, 44], maxZoom, animate: false })
}

/** What the map shows and a margin, as "west,south,east,north". Across the 180° meridian west is greater than east. */
export function viewBox(map: L.Map): string {
  const bounds = map.getBounds().pad(0.1)
  const [low, high] = [fromMap(bounds.getSouthWest()), fromMap(bounds.getNorthEast())]
  const whole = bounds.getEast() - bounds.getWest() >= 359
  const box = [whole ? -180 : low.lon, Math.max(-90, low.lat), whole ? 180 : high.lon, Math.min(90, high.lat)]
  return box.map((degrees) => degrees.toFixed(5)).join(',')
}

/** Scattered points, drawn in the narrowest band of longitudes that holds them all: it leaves out the widest gap. */
export function gather(points: readonly Point[]): L.LatLng[] {
  const lons = points.map((point) => point.lon).sort((a, b) => a - b)
  const gaps = lons.map((lon, index) => ({ from: lon, width: (lons[index + 1] ?? (lons[0] ?? 0) + 360) - lon }))
  const widest = gaps.reduce((a, b) => (b.width > a.width ? b : a), { from: 0, width: 0 })
  const middle = nearestTurn(widest.from + widest.width / 2 + 180, 0)
  return points.map((point) => toMap(point, middle))
}
