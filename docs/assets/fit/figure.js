// Puts points that can be moved in place of the picture of a fitted line, which is kept for print.

import { filled, words } from "../words.js";
import { fit, TENTHS } from "./line.js";

const START = [[0, 10], [10, 30], [20, 20], [30, 40]];
const MOST = { time: 33, value: 44 };
const STACKED_TIME = 20;
const OTHER_SLOPES = [-2, -1, -0.3, 0.2, 1.8];
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const SHIFT_STEP = 5;

// The frame and scales of fitted-line.svg.
const WIDTH = 440;
const HEIGHT = 300;
const ORIGIN = { x: 70, y: 260 };
const UNIT = { x: 100, y: 55 };
const EDGES = [-0.3, 3.5];
const x = (time) => ORIGIN.x + UNIT.x * time;
const y = (value) => ORIGIN.y - UNIT.y * value;

const timeTick = (t) => `<path d="M${x(t)} 260v5"/><text x="${x(t)}" y="284">${t}</text>`;
const valueTick = (b) => `<path d="M40 ${y(b)}h-5"/><text x="24" y="${y(b) + 6}">${b}</text>`;
const readout = (name, label) => `<div><dt>${label}</dt><dd class="fit-${name}"></dd></div>`;

const figure = document.createElement("div");
figure.className = "fit";
figure.innerHTML = `
  <p id="fit-help">${words.fit.help}</p>
  <div class="fit-plot" role="application" aria-labelledby="fit-help">
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" aria-hidden="true">
      <clipPath id="fit-frame"><rect x="40" y="4" width="380" height="256"/></clipPath>
      <g class="fit-axes">
        <path d="M40 14V260H420"/><text x="418" y="284" font-style="italic">t</text>
        ${[0, 1, 2, 3].map(timeTick).join("")}${[1, 2, 3, 4].map(valueTick).join("")}
      </g>
      <g clip-path="url(#fit-frame)">
        <path class="fit-others"/><path class="fit-line"/><path class="fit-misses"/>
      </g>
    </svg>
    ${'<button type="button" class="fit-point"></button>'.repeat(START.length)}
  </div>
  <dl>
    ${readout("gram", "<i>A</i><sup><i>T</i></sup><i>A</i>")}
    ${readout("moments", "<i>A</i><sup><i>T</i></sup><b>b</b>")}
    ${readout("solution", words.fit.solution)}
    ${readout("residuals", words.fit.residuals)}
    ${readout("cost", words.fit.cost)}
  </dl>
  <p>
    <button type="button" class="fit-stack">${words.fit.stack}</button>
    <button type="button" class="fit-reset">${words.fit.reset}</button>
  </p>
  <p class="fit-status" role="status"></p>`;

const part = (name) => figure.querySelector(`.fit-${name}`);
const handles = [...figure.querySelectorAll(".fit-point")];
const points = START.map(([time, value]) => ({ time, value }));

// Adding zero turns a rounded −0 into 0.
const shown = (number) => String(Math.round(number * 100) / 100 + 0).replace("-", "−");

function showMatrix(name, rows) {
  const row = (entries) => `<tr>${entries.map((entry) => `<td>${shown(entry)}`).join("")}`;
  part(name).innerHTML = `<table class="fit-matrix">${rows.map(row).join("")}</table>`;
}

function draw() {
  const { gram, moments, dependent, mean, intercept, slope, residuals, cost } = fit(points);
  const line = (rise) =>
    `M${EDGES.map((time) => `${x(time)} ${y(mean.value + rise * (time - mean.time))}`).join("L")}`;
  part("line").setAttribute("d", line(slope));
  part("others").setAttribute("d", dependent ? OTHER_SLOPES.map(line).join("") : "");
  const misses = points.map((point, index) => {
    const [time, value] = [point.time / TENTHS, point.value / TENTHS];
    const handle = handles[index];
    handle.style.left = `${(100 * x(time)) / WIDTH}%`;
    handle.style.top = `${(100 * y(value)) / HEIGHT}%`;
    handle.ariaLabel = filled(words.fit.point, { number: index + 1, time, value });
    return `M${x(time)} ${y(value)}V${y(value - residuals[index])}`;
  });
  part("misses").setAttribute("d", misses.join(""));

  showMatrix("gram", gram);
  showMatrix("moments", moments.map((entry) => [entry]));
  showMatrix("solution", [[intercept], [slope]]);
  part("residuals").textContent = residuals.map(shown).join(", ");
  part("cost").textContent = shown(cost);
  part("status").textContent = dependent
    ? words.fit.dependent
    : filled(words.fit.unique, { intercept: shown(intercept), slope: shown(slope) });
}

function move(point, time, value) {
  const within = (tenths, most) => Math.min(Math.max(Math.round(tenths), 0), most);
  Object.assign(point, { time: within(time, MOST.time), value: within(value, MOST.value) });
  draw();
}

/** Where a pointer is, in tenths. */
function under({ clientX, clientY }) {
  const { left, top, width } = part("plot").getBoundingClientRect();
  const scale = WIDTH / width;
  return {
    time: (TENTHS * ((clientX - left) * scale - ORIGIN.x)) / UNIT.x,
    value: (TENTHS * (ORIGIN.y - (clientY - top) * scale)) / UNIT.y,
  };
}

handles.forEach((handle, index) => {
  const point = points[index];
  // A finger lands beside a point, which must not jump to it.
  let grip;
  handle.addEventListener("pointerdown", (event) => {
    const { time, value } = under(event);
    grip = { time: point.time - time, value: point.value - value };
    handle.setPointerCapture(event.pointerId);
  });
  handle.addEventListener("pointermove", (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const { time, value } = under(event);
    move(point, time + grip.time, value + grip.value);
  });
  handle.addEventListener("keydown", (event) => {
    if (!MOVES[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [right, up] = MOVES[event.key].map((step) => step * (event.shiftKey ? SHIFT_STEP : 1));
    move(point, point.time + right, point.value + up);
  });
});

part("stack").addEventListener("click", () => {
  for (const point of points) move(point, STACKED_TIME, point.value);
});
part("reset").addEventListener("click", () => {
  points.forEach((point, index) => move(point, ...START[index]));
});

draw();
document.querySelector("figure:has(img[src$='fitted-line.svg'])").prepend(figure);
