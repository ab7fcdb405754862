// The map: its colours, and the text under the pointer.

const DOTS = [...document.querySelectorAll(".plane circle")];
const POINTS = DOTS.map((dot) => ["cx", "cy"].map((name) => parseFloat(dot.getAttribute(name)) / 100));
const FINGER = 24;

/** A dot, and then the nearest others. */
function dotsAround(dot, count) {
  if (!DOTS[dot]) return [];
  const gaps = POINTS.map(([x, y], other) => (other === dot ? -1 : Math.hypot(x - POINTS[dot][0], y - POINTS[dot][1])));
  return [...DOTS.keys()].sort((a, b) => gaps[a] - gaps[b]).slice(0, count);
}

function colorMap(by) {
  $("#chart").dataset.by = by;
  for (const choice of $(".switch").children) choice.setAttribute("aria-pressed", choice.dataset.color === by);
}

function makeDotsReadable(data) {
  const picture = $(".plane svg"), tip = $(".tip");

  /** The dot within a finger's width of the pointer, or -1. */
  function nearest({ clientX, clientY }) {
    const box = picture.getBoundingClientRect();
    const gaps = POINTS.map(([x, y]) => Math.hypot(box.left + x * box.width - clientX, box.top + y * box.height - clientY));
    const least = Math.min(...gaps);
    return least < FINGER ? gaps.indexOf(least) : -1;
  }

  function point(dot) {
    $(".near")?.classList.remove("near");
    tip.hidden = dot < 0;
    if (dot < 0) return;
    const [x, y] = POINTS[dot], text = textOf(data, data.dots[dot]);
    DOTS[dot].classList.add("near");
    tip.replaceChildren(paragraph(text, [], glimpse(text)));
    Object.assign(tip.style, { left: `${100 * x}%`, top: `${100 * y}%`, translate: `${-100 * x}% ${y < 0.5 ? "14px" : "calc(-100% - 14px)"}` });
  }

  picture.onpointermove = (event) => point(event.pointerType === "touch" ? -1 : nearest(event));
  picture.onpointerleave = () => point(-1);
  picture.onclick = (event) => nearest(event) >= 0 && goTo({ near: nearest(event) });
}
