// The least-squares line through points. Their times and values are whole numbers of tenths, so
// that the sums are exact, and columns that are dependent are found to be.

export const TENTHS = 10;

export function fit(points) {
  const sum = (term) => points.reduce((total, point) => total + term(point), 0);
  const m = points.length;
  const t = sum(({ time }) => time);
  const tt = sum(({ time }) => time * time);
  const b = sum(({ value }) => value);
  const tb = sum(({ time, value }) => time * value);

  const determinant = m * tt - t * t;
  const mean = { time: t / m / TENTHS, value: b / m / TENTHS };
  // Every best line passes through the mean. If there are many, this is the pseudo-inverse's.
  const slope = determinant
    ? (m * tb - t * b) / determinant
    : (mean.value * mean.time) / (1 + mean.time ** 2);
  const intercept = mean.value - slope * mean.time;
  const residuals = points.map(({ time, value }) => (value - slope * time) / TENTHS - intercept);
  return {
    gram: [
      [m, t / TENTHS],
      [t / TENTHS, tt / TENTHS ** 2],
    ],
    moments: [b / TENTHS, tb / TENTHS ** 2],
    dependent: determinant === 0,
    mean,
    intercept,
    slope,
    residuals,
    cost: residuals.reduce((total, residual) => total + residual ** 2, 0),
  };
}
