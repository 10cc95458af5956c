// The live view. In a study it also has the experimenter's panel.

import { drawSession } from "./session.js";
import { act, byId, follow, make, redraw, text } from "./shared.js";

const overlay = byId("overlay");
let overlayShown = 0;

function drawScene({ overlay: number, paused }) {
  if (number && number !== overlayShown && overlay.complete) {
    overlay.src = `/media/overlay.jpg?${(overlayShown = number)}`;
  }
  overlay.hidden = paused || !overlayShown;
  byId("no-picture").textContent = paused ? "Paused. Nothing is captured." : "Waiting for video…";
  byId("no-picture").hidden = !overlay.hidden;
}

function exchange(each) {
  const after = (what, ms) => ms !== null && `${what} in ${(ms / 1000).toFixed(1)} s`;
  const facts = [each.method, after("first word", each.first_word_ms), after("aloud", each.first_audible_ms)];
  const unanswered = { partial: "…", cancelled: "Cancelled.", failed: "No answer." };
  const views = each.views.map((name) => make("img", { src: `/media/${name}`, alt: "What the model saw" }));
  return make("div", { className: "exchange" },
    make("div", { className: "grow" },
      text("question", each.question),
      text("answer", each.answer || unanswered[each.status]),
      each.notices.map((notice) => text("soft warning", notice)),
      text("soft", facts.filter(Boolean).join(" · "))),
    views.length > 0 && make("figure", {}, views, make("figcaption", { className: "soft" }, "Model saw")));
}

function draw(state) {
  const { actions, exchanges, health, paused } = state;
  drawScene(state);
  redraw(byId("lights"), health, () =>
    health.map((each) => make("li", { className: each.well ? "well" : "" }, `${each.name}: ${each.text}`)));
  redraw(byId("exchanges"), exchanges, () => exchanges.map(exchange).reverse());
  const action = paused ? "resume" : "pause";
  Object.assign(byId("pause"), { hidden: !actions.includes(action), className: paused ? "main" : "" });
  byId("pause").onclick = () => act(action);
  redraw(byId("pause"), paused, () => (paused ? "Resume capture" : "Pause capture"));
  for (const field of byId("ask").elements) field.disabled = !actions.includes("ask");
  if (state.session) drawSession(state);
}

for (const action of ["ask", "note"]) {
  const field = byId(action).elements[0];
  byId(action).onsubmit = async (event) => {
    event.preventDefault();
    if (field.value.trim() && (await act(action, { text: field.value }))) field.value = "";
  };
}

// The overlay is drawn only while somebody can see it.
follow(() => (document.hidden ? "/state" : "/state?overlay=1"), draw);
