import L from 'leaflet'
import { feature } from 'topojson-client'
import type { GeometryCollection, Topology } from 'topojson-specification'
import outlinesUrl from 'world-atlas/land-50m.json?url'
import { palette } from '@/kit'
import { nearestTurn } from './geo'

/** A land mass, in pixels of the world at zoom 0. */
interface Mass {
  outline: Path2D
  bounds: L.Bounds
}

const tileSize = 256
const crs = L.CRS.EPSG3857
/** The outlines are right to a few kilometres. Closer in they would put a harbour's vehicles in the sea. */
const lastZoomWithCoasts = 8

function massOf(rings: GeoJSON.Position[][]): Mass {
  const outline = new Path2D()
  const corners: L.Point[] = []
  let near = rings[0]?.[0]?.[0] ?? 0
  for (const ring of rings) {
    const points = ring.map(([lon = 0, lat = 0]) => crs.latLngToPoint(L.latLng(lat, (near = nearestTurn(lon, near))), 0))
    const [first, last] = [points[0], points.at(-1)]
    if (!first || !last) continue
    // Antarctica's coast goes once round the world, so it is closed along the map's lower edge.
    if (Math.abs(first.x - last.x) > 1) points.push(L.point(last.x, tileSize), L.point(first.x, tileSize))
    outline.moveTo(first.x, first.y)
    for (const point of points) outline.lineTo(point.x, point.y)
    const bounds = L.bounds(points)
    corners.push(bounds.getTopLeft(), bounds.getBottomRight())
    near = ring[0]?.[0] ?? 0
  }
  return { outline, bounds: L.bounds(corners) }
}

let loading: Promise<Mass[]> | undefined

async function loadMasses(): Promise<Mass[]> {
  const topology: Topology<{ land: GeometryCollection }> = await (await fetch(outlinesUrl)).json()
  return feature(topology, topology.objects.land).features.flatMap(({ geometry }) =>
    geometry.type === 'MultiPolygon' ? geometry.coordinates.map(massOf) : [],
  )
}

function drawLand(pen: CanvasRenderingContext2D, masses: Mass[], tile: L.Coords) {
  const scale = 2 ** tile.z
  pen.fillStyle = palette.value.land
  pen.strokeStyle = palette.value.coast
  pen.lineWidth = 1 / scale
  // A mass that crosses the 180° meridian shows at both ends of the world.
  for (const turn of [-tileSize, 0, tileSize]) {
    const origin = L.point((tile.x * tileSize) / scale + turn, (tile.y * tileSize) / scale)
    const seen = L.bounds(origin, origin.add([tileSize / scale, tileSize / scale]))
    pen.save()
    pen.scale(scale, scale)
    pen.translate(-origin.x, -origin.y)
    for (const mass of masses.filter((mass) => mass.bounds.intersects(seen))) {
      pen.fill(mass.outline, 'evenodd')
      pen.stroke(mass.outline)
    }
    pen.restore()
  }
}

const gridSteps = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30]

/** Meridians and parallels at least 70 pixels apart, with every third crossing named. */
function drawGraticule(pen: CanvasRenderingContext2D, tile: L.Coords) {
  const step = gridSteps.find((step) => (step / 360) * tileSize * 2 ** tile.z >= 70) ?? 90
  const origin = L.point(tile.x, tile.y).multiplyBy(tileSize)
  // A name that begins on the tile to the left, or above, runs on into this one.
  const from = crs.pointToLatLng(origin.subtract([150, 20]), tile.z)
  const to = crs.pointToLatLng(origin.add([tileSize, tileSize]), tile.z)
  const between = (low: number, high: number) =>
    Array.from({ length: Math.floor(high / step) - Math.ceil(low / step) + 1 }, (_, i) => Math.ceil(low / step) + i)
  const pixel = (row: number, column: number) =>
    crs
      .latLngToPoint(L.latLng(row * step, column * step), tile.z)
      .subtract(origin)
      .floor()
  const name = (degrees: number, signs: string) => `${Number(Math.abs(degrees).toFixed(4))}°${signs[degrees < 0 ? 1 : 0]}`
  const [rows, columns] = [between(to.lat, from.lat), between(from.lng, to.lng)]

  pen.fillStyle = palette.value.grid
  if (tile.z > lastZoomWithCoasts) {
    // Where nothing else is drawn, finer lines let the eye see that a vehicle moves.
    pen.globalAlpha = 0.4
    for (const fifth of between(5 * from.lng, 5 * to.lng)) pen.fillRect(pixel(0, fifth / 5).x, 0, 1, tileSize)
    for (const fifth of between(5 * to.lat, 5 * from.lat)) pen.fillRect(0, pixel(fifth / 5, 0).y, tileSize, 1)
    pen.globalAlpha = 1
  }
  for (const column of columns) pen.fillRect(pixel(0, column).x, 0, 1, tileSize)
  for (const row of rows) pen.fillRect(0, pixel(row, 0).y, tileSize, 1)
  if (tile.z <= lastZoomWithCoasts) return
  pen.fillStyle = palette.value.muted
  pen.globalAlpha = 0.7
  pen.font = `10px ${palette.value.font}`
  for (const row of rows.filter((row) => row % 3 === 0)) {
    for (const column of columns.filter((column) => column % 3 === 0)) {
      const at = pixel(row, column)
      pen.fillText(`${name(row * step, 'NS')} ${name(nearestTurn(column * step, 0), 'EW')}`, at.x + 5, at.y + 13)
    }
  }
}

/** The map without a tile server: bundled coasts, no borders, and a graticule. */
export class LandLayer extends L.GridLayer {
  private masses: Mass[] = []

  private asked = false

  /** The outlines weigh half a megabyte, so they wait for the first tile that shows coasts. */
  private fetchMasses() {
    this.asked = true
    void (loading ??= loadMasses()).then(
      (masses) => {
        this.masses = masses
        this.redraw()
      },
      () => (loading = undefined), // the graticule serves until the next map tries again
    )
  }

  protected override createTile(tile: L.Coords): HTMLElement {
    const canvas = Object.assign(document.createElement('canvas'), {
      width: tileSize * devicePixelRatio,
      height: tileSize * devicePixelRatio,
    })
    const pen = canvas.getContext('2d')
    if (!pen) return canvas
    if (tile.z <= lastZoomWithCoasts && !this.asked) this.fetchMasses()
    const coasts = tile.z <= lastZoomWithCoasts && this.masses.length > 0
    pen.scale(devicePixelRatio, devicePixelRatio)
    pen.fillStyle = coasts ? palette.value.sea : palette.value.land
    pen.fillRect(0, 0, tileSize, tileSize)
    if (coasts) drawLand(pen, this.masses, tile)
    drawGraticule(pen, tile)
    return canvas
  }
}
