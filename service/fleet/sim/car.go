package sim

import (
	"math"
	"math/rand/v2"
	"time"
)

type activity uint8

const (
	driving activity = iota
	parked
	charging
)

const (
	rangeKm          = 260.0 // on a full battery
	chargePerSecond  = 0.025 // percent
	fullCharge       = 95.0
	metresPerSecToKm = 3.6
)

// car is the physical side of a vehicle: where it is and what it does. It knows nothing of MQTT or of the clock.
// It changes only at events (a crossing, the end of a wait), so its path does not depend on how often it is asked.
type car struct {
	city *City
	dice rand.PCG

	activity activity
	// The car is `along` metres into the block from one corner to the next, on its way to goal.
	from, to, goal corner
	along          float64
	wait           float64 // seconds left at a red light, in a parking place or on the charger
	cruise         float64 // m/s in this block
	odometer       float64 // km
	soc            float64
	chargeBelow    float64 // the soc at which this driver turns to the depot

	locked, climate bool
}

func newCar(city *City, seed uint64) car {
	c := car{city: city, dice: *rand.NewPCG(seed, 0), locked: true}
	c.odometer, c.soc, c.chargeBelow = c.between(800, 90_000), c.between(18, fullCharge), c.between(12, 35)
	c.to = c.anyCorner()
	switch luck := c.between(0, 1); {
	case luck < 0.08:
		c.to = city.depot()
		c.charge()
	case luck < 0.22:
		c.park()
	default:
		c.setOut()
	}
	return c
}

func (c *car) between(low, high float64) float64 {
	return low + (high-low)*float64(c.dice.Uint64()>>11)/(1<<53)
}

func (c *car) anyCorner() corner {
	// The sum of two throws favours the middle of town.
	reach := float64(c.city.reach)
	throw := func() int { return int(math.Round((c.between(-reach, reach) + c.between(-reach, reach)) / 2)) }
	return corner{throw(), throw()}
}

// advance lets time pass.
func (c *car) advance(elapsed time.Duration) {
	for left := elapsed.Seconds(); left > 0; {
		if c.wait > 0 {
			left -= c.stand(left)
		} else {
			left -= c.roll(left)
		}
	}
}

// stand and roll each use up to the given seconds, and return how many they used.
func (c *car) stand(seconds float64) float64 {
	seconds = min(seconds, c.wait)
	c.wait -= seconds
	if c.activity == charging {
		c.soc += seconds * chargePerSecond
	}
	if c.wait == 0 && c.activity != driving {
		c.setOut()
	}
	return seconds
}

func (c *car) roll(seconds float64) float64 {
	toCorner := (blockMetres - c.along) / c.cruise
	seconds = min(seconds, toCorner)
	km := seconds * c.cruise / 1000
	c.along += km * 1000
	c.odometer += km
	c.soc = max(1, c.soc-km/rangeKm*100)
	switch {
	case seconds < toCorner:
	case c.to != c.goal:
		c.enterBlock()
	case c.to == c.city.depot() && c.soc < c.chargeBelow:
		c.charge()
	default:
		c.park()
	}
	return seconds
}

func (c *car) park() {
	c.activity, c.from, c.along, c.wait = parked, c.to, 0, c.between(3*60, 15*60)
}

func (c *car) charge() {
	c.activity, c.from, c.along, c.wait = charging, c.to, 0, max(1, (fullCharge-c.soc)/chargePerSecond)
}

func (c *car) setOut() {
	c.activity, c.from, c.goal = driving, c.to, c.city.depot()
	if c.soc >= c.chargeBelow {
		c.goal = c.anyCorner()
		for abs(c.goal.x-c.to.x)+abs(c.goal.y-c.to.y) < c.city.reach {
			c.goal = c.anyCorner()
			c.goal.x = max(-c.city.reach, min(c.city.reach, 2*c.goal.x)) // so that the middle has goals far enough
		}
	} else if c.to == c.goal {
		c.charge()
		return
	}
	c.enterBlock()
}

// enterBlock picks the next block toward the goal. Drivers would rather go straight on than turn.
func (c *car) enterBlock() {
	dx, dy := sign(c.goal.x-c.to.x), sign(c.goal.y-c.to.y)
	if dx != 0 && dy != 0 {
		wasAlongX, turns := c.to.x != c.from.x, c.between(0, 1) < 0.2
		if wasAlongX != turns {
			dy = 0
		} else {
			dx = 0
		}
	}
	c.from, c.to, c.along = c.to, corner{c.to.x + dx, c.to.y + dy}, 0

	kmh := c.between(24, 48)
	if avenue := dx != 0 && c.to.y%4 == 0 || dy != 0 && c.to.x%4 == 0; avenue {
		kmh = c.between(45, 70)
		if c.between(0, 1) < 0.002 {
			kmh += 30 // something for a speeding rule to find
		}
	}
	c.cruise = kmh / metresPerSecToKm
	if c.between(0, 1) < 0.15 {
		c.wait = c.between(5, 40)
	}
}

func (c *car) position() (lat, lon float64) {
	part := c.along / blockMetres
	return c.city.locate(
		float64(c.from.x)+part*float64(c.to.x-c.from.x),
		float64(c.from.y)+part*float64(c.to.y-c.from.y))
}

func (c *car) kmh() float64 {
	if c.wait > 0 {
		return 0
	}
	return c.cruise * metresPerSecToKm
}

func (c *car) heading() float64 {
	street := math.Atan2(float64(c.to.x-c.from.x), float64(c.to.y-c.from.y)) * 180 / math.Pi
	return math.Mod(street+c.city.bearing+360, 360)
}

func sign(n int) int { return max(-1, min(1, n)) }

func abs(n int) int { return max(n, -n) }
