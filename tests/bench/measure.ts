/** Taking samples in turn, and wording them as the rows of a table. */

/** One line of the report. */
export interface Row {
  work: string;
  ours: string;
  beside?: string;
  result: string;
  target: string;
  holds: boolean;
}

/** A named group of rows. */
export type Benchmark = () => AsyncIterable<Row>;

/** Takes one sample, and checks its answer. */
type Sampler = (round: number) => Promise<number>;

/**
 * Samples each side once a round, and starts each round with another side, so that whatever else
 * the machine does falls on all alike. The first `warmUp` rounds are left out.
 */
export async function interleave(
  { rounds, warmUp = 0 }: { rounds: number; warmUp?: number },
  ...sides: Sampler[]
): Promise<number[][]> {
  const samples = sides.map((): number[] => []);
  for (let round = 0; round < warmUp + rounds; round++) {
    for (let turn = 0; turn < sides.length; turn++) {
      const side = (round + turn) % sides.length;
      const sample = await sides[side](round);
      if (round >= warmUp) samples[side].push(sample);
    }
  }
  return samples;
}

/** The milliseconds that a call takes. Its answer is checked off the clock. */
export async function timed<T>(
  call: () => Promise<T>,
  check: (answer: T) => void,
): Promise<number> {
  const started = performance.now();
  const answer = await call();
  const elapsed = performance.now() - started;
  check(answer);
  return elapsed;
}

export function quantile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  return below + (above - below) * (at % 1);
}

export function median(samples: number[]): number {
  return quantile(samples, 0.5);
}

/** A number to three digits. */
export function figure(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** The median, and the first and third quartiles. */
export function spread(samples: number[], unit = "ms"): string {
  const [low, high] = [0.25, 0.75].map((share) => figure(quantile(samples, share)));
  return `${figure(median(samples))} ${unit} (${low}–${high})`;
}

/** A row that holds the ratio of two medians to a target: `atMost`, or else `faster`. */
export function compare(
  work: string,
  [ours, theirs]: number[][],
  options: { beside: string; unit?: string; atMost?: number; faster?: number },
): Row {
  const { beside, unit, atMost, faster } = options;
  const ratio = median(ours) / median(theirs);
  return {
    work,
    ours: spread(ours, unit),
    beside: `${beside}: ${spread(theirs, unit)}`,
    ...faster
      ? { result: `${figure(1 / ratio)}× faster`, target: `≥ ${faster}×` }
      : { result: `${figure(ratio)}×`, target: `≤ ${atMost}×` },
    holds: ratio <= (atMost ?? 1 / faster!),
  };
}

/** A process's resident memory in MB: `VmRSS` now, or `VmHWM` at its peak. */
export function memoryOf(pid: number, field: "VmRSS" | "VmHWM"): number {
  if (Deno.build.os !== "linux") throw new Error("Memory is read from /proc, which needs Linux.");
  const status = Deno.readTextFileSync(`/proc/${pid}/status`);
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)![1]) * 1024 / 1e6;
}
