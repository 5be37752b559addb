type Sample = [at: number, value: number | null]

/** A line's data, broken wherever nothing is known for longer than `gapMs`. A sample that stands alone becomes a dot. */
export function withGaps(samples: Sample[], gapMs: number) {
  const near = (at: number, other?: Sample) => other && Math.abs(at - other[0]) <= gapMs
  return samples.flatMap((sample, index) => {
    const [at] = sample
    const [joinsLast, joinsNext] = [near(at, samples[index - 1]), near(at, samples[index + 1])]
    const drawn = { value: sample, symbol: joinsLast || joinsNext ? 'none' : 'circle' }
    return index === 0 || joinsLast ? [drawn] : [{ value: [at - 1, null], symbol: 'none' }, drawn]
  })
}
