// What every page uses. Words only ever become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((each) => each || each === 0));
  return element;
}

export const text = (className, words) => make("p", { className }, words);

const drawnFrom = new WeakMap();

/** Only when `facts` have changed, so that focus and a half-made click survive. */
export function redraw(element, facts, children) {
  const key = JSON.stringify(facts);
  if (drawnFrom.get(element) === key) return;
  drawnFrom.set(element, key);
  element.replaceChildren(...[children()].flat(2).filter(Boolean));
}

const GONE = "askgaze is not running. This page goes on by itself when it is back.";
let troubleTimer;

export function trouble(words, lastsMs = 0) {
  clearTimeout(troubleTimer);
  Object.assign(byId("trouble"), { textContent: words, hidden: !words });
  if (lastsMs) troubleTimer = setTimeout(trouble, lastsMs, "");
}

/** The reply, or null once the user has been told why there is none. */
export async function request(address, options, gone = GONE) {
  try {
    const response = await fetch(address, { signal: AbortSignal.timeout(30000), ...options });
    if (byId("trouble").textContent === gone) trouble("");
    if (response.ok) return await response.json();
    trouble(await response.text(), 6000);
  } catch {
    trouble(gone);
  }
  return null;
}

export const act = (action, given = {}, gone = GONE) =>
  request(`/act/${action}`, { method: "POST", body: JSON.stringify(given) }, gone);

export async function follow(address, draw, gone = GONE) {
  for (;;) {
    const state = await request(address(), {}, gone);
    document.body.classList.toggle("gone", !state);
    if (state) draw(state);
    await new Promise((resolve) => setTimeout(resolve, state ? 200 : 700));
  }
}

export function ratingForm(design, gone = GONE) {
  const ratings = {};
  const send = make("button", { className: "main", disabled: true }, "Done");
  send.onclick = () => act("rate", { ratings }, gone);
  const scales = Object.entries(design.ratings).map(([name, claim]) => {
    const points = Array.from({ length: design.rating_points }, (_, index) =>
      make("button", { ariaPressed: "false", onclick: () => choose(index + 1) }, index + 1));
    function choose(mark) {
      ratings[name] = mark;
      points.forEach((each, index) => (each.ariaPressed = String(index + 1 === mark)));
      send.disabled = Object.keys(ratings).length < scales.length;
    }
    const ends = [design.rating_low, design.rating_high].map((each) => make("span", {}, each));
    return make("fieldset", {}, make("legend", {}, claim),
      make("div", { className: "scale" }, points), make("div", { className: "ends" }, ends));
  });
  return [...scales, send];
}
