// The coder's page: one trial at a time, and one of its questions.

import { act, byId, make, request, text } from "./shared.js";

const LEAST_SIDE = 0.01;
const AGREEMENT = {
  trials: "Trials that both coded", box_overlap: "Boxes' overlap", same_thing: "Same thing",
  same_answer: "Same right answer", answer_kappa: "κ of that", same_transcript: "Same transcript",
  same_exclusion: "Same on excluding", exclusion_kappa: "κ of that",
};
let state, shown, changed = false, showsGaze = false;

const percent = (fraction) => `${100 * fraction}%`;
const field = (label, question, name) => make("label", { className: "field" }, label,
  make("input", { value: question[name], maxLength: 4000, autocomplete: "off",
    oninput: (event) => { question[name] = event.target.value; changed = true; } }));

function placed(className, styles) {
  const element = make("div", { className });
  for (const [name, fraction] of Object.entries(styles)) element.style[name] = percent(fraction);
  return element;
}

function marking(question) {
  const picture = make("img", { src: `/media/${question.picture}`, alt: "The scene", draggable: false });
  const area = make("div", { className: "marking" }, picture);
  let from = null;
  const at = (event) => {
    const { left, top, width, height } = area.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height].map((each) => Math.min(1, Math.max(0, each)));
  };
  const dragged = (event) => [Math.min, Math.max].flatMap((end) => at(event).map((each, axis) => end(each, from[axis])));
  area.draw = (...more) => {
    for (const each of area.querySelectorAll("div")) each.remove();
    area.append(
      ...[...question.boxes, ...more].map(([x0, y0, x1, y1]) => placed("box", { left: x0, top: y0, width: x1 - x0, height: y1 - y0 })),
      ...(showsGaze ? question.fixations : []).map(([left, top]) => placed("fixation", { left, top })));
  };
  area.onpointerdown = (event) => { from = at(event); area.setPointerCapture(event.pointerId); };
  area.onpointermove = (event) => from && area.draw(dragged(event));
  area.onpointerup = (event) => {
    const [x0, y0, x1, y1] = from ? dragged(event) : [0, 0, 0, 0];
    if (Math.min(x1 - x0, y1 - y0) >= LEAST_SIDE) {
      question.boxes = [...(event.shiftKey ? question.boxes : []), [x0, y0, x1, y1]];
      changed = true;
    }
    from = null;
    area.draw();
  };
  area.draw();
  return area;
}

function drawQuestion(number) {
  const { questions } = state, question = questions[(shown = number)];
  const area = question?.picture && marking(question);
  const missing = state.fault || (question ? "No picture was recorded for this question." : "No question was asked in this trial.");
  byId("picture").replaceChildren(area || text("warning", missing));
  byId("question").hidden = !question;
  byId("save").textContent = number + 1 < questions.length ? "Next question" : "Save, and go on";
  if (!question) return;
  byId("question").replaceChildren(...[
    make("h2", {}, `Question ${number + 1} of ${questions.length}`),
    question.sound && make("audio", { src: `/media/${question.sound}`, controls: true }),
    field("What they said", question, "transcript"),
    field("What a right answer names or says", question, "answer"),
    area && text("soft", "Drag a box around the thing they meant. Hold Shift to add a second."),
    make("div", { className: "row" },
      area && make("button", { onclick: () => { question.boxes = []; changed = true; area.draw(); } }, "Clear boxes"),
      number > 0 && make("button", { onclick: () => drawQuestion(number - 1) }, "Earlier question"),
      area && make("label", {}, make("input", { type: "checkbox", checked: showsGaze,
        onchange: (event) => { showsGaze = event.target.checked; area.draw(); } }), " Show fixations")),
  ].filter(Boolean));
}

function drawAgreement(pairs) {
  byId("agreement").hidden = pairs.length === 0;
  const row = (label, cells, tag) => make("tr", {}, make("th", {}, label), cells.map((each) => make(tag, {}, each)));
  byId("agreement").replaceChildren(make("h2", {}, "Agreement"), make("table", {},
    row("", pairs.map((pair) => `${pair.coder} and ${pair.other_coder}`), "th"),
    Object.entries(AGREEMENT).map(([name, label]) =>
      row(label, pairs.map((pair) => pair[name]?.toFixed(name === "trials" ? 0 : 2) ?? "–"), "td"))));
}

async function load(place = "") {
  state = (await request(`/state?place=${place}`)) ?? state;
  if (!state) return;
  const { trials } = state, coded = trials.filter((each) => each.coded).length;
  byId("title").textContent = state.title;
  byId("who").textContent = `Coder ${state.coder} · ${coded} of ${trials.length} trials coded`;
  byId("trials").replaceChildren(...trials.map((each, index) => make("option",
    { value: index, selected: index === state.place }, `${each.participant}, trial ${each.trial}${each.coded ? " ✓" : ""}`)));
  byId("task").replaceChildren(make("h2", {}, "Their task"), text("instruction", state.task),
    ...state.notes.map((note) => text("soft", `Experimenter: ${note}`)));
  byId("excluded").checked = state.excluded;
  Object.assign(byId("reason"), { value: state.reason, hidden: !state.excluded });
  byId("saved").textContent = coded === trials.length ? "Every trial is coded." : "";
  changed = false;
  drawQuestion(0);
  drawAgreement(state.agreement);
}

const save = () => act("save", {
  place: state.place, marks: state.questions, excluded: byId("excluded").checked, reason: byId("reason").value,
});

byId("save").onclick = async (event) => {
  if (event.detail > 1) return;
  if (shown + 1 < state.questions.length && !byId("excluded").checked) return drawQuestion(shown + 1);
  if (!(await save())) return;
  const next = state.trials.findIndex((each, index) => index > state.place && !each.coded);
  const others = state.trials.some((each, index) => index !== state.place && !each.coded);
  await load(next >= 0 ? next : others ? "" : state.place);
};
byId("trials").onchange = async ({ target }) => {
  if (!changed || (await save())) await load(target.value);
  else target.value = state.place;
};
byId("excluded").onchange = ({ target }) => { byId("reason").hidden = !target.checked; changed = true; };
byId("reason").oninput = () => (changed = true);
addEventListener("beforeunload", (event) => changed && event.preventDefault());
load();
