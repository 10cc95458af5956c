// The coding page. It shows one question of one trial at a time, and saves whole trials.
// Outside a study, each recording takes the place of a trial.

import { postAction, request } from "./api.js";
import { boxEditor } from "./box_editor.js";
import { byId, element, paragraph } from "./dom.js";

const AGREEMENT_LABELS = {
  trials: "Trials that both coded",
  box_overlap: "Mean box IoU",
  same_thing: "Same object",
  same_answer: "Same right answer",
  answer_kappa: "κ for the right answer",
  same_transcript: "Same transcript",
  same_exclusion: "Same exclusion",
  exclusion_kappa: "κ for exclusion",
};
let state;
let questionIndex;
let hasUnsavedChanges = false;
let showsFixations = false;

function markUnsaved() {
  hasUnsavedChanges = true;
}

function textField(label, question, key) {
  const input = element("input", { value: question[key], maxLength: 4000, autocomplete: "off" });
  input.oninput = () => {
    question[key] = input.value;
    markUnsaved();
  };
  return element("label", { className: "field" }, label, input);
}

function questionControls(question, editor) {
  const clearBoxes = () => {
    question.boxes = [];
    markUnsaved();
    editor.redraw();
  };
  const toggleFixations = ({ target }) => {
    showsFixations = target.checked;
    editor.redraw();
  };
  return element("div", { className: "row" },
    editor && element("button", { onclick: clearBoxes }, "Clear boxes"),
    questionIndex > 0 && element("button", { onclick: () => renderQuestion(questionIndex - 1) }, "Earlier question"),
    editor && element("label", {},
      element("input", { type: "checkbox", checked: showsFixations, onchange: toggleFixations }), " Show fixations"));
}

function renderQuestion(index) {
  questionIndex = index;
  const { questions } = state;
  const question = questions[index];
  const editor = question?.image && boxEditor(question, () => showsFixations, markUnsaved);
  const whyNoImage = state.recording_error
    || (question ? "No image was recorded for this question." : "No question was asked.");
  byId("keyframe").replaceChildren(editor ? editor.element : paragraph("warning", whyNoImage));
  byId("question").hidden = !question;
  byId("save").textContent = index + 1 < questions.length ? "Next question" : "Save, and go on";
  if (!question) return;
  byId("question").replaceChildren(...[
    element("h2", {}, `Question ${index + 1} of ${questions.length}`),
    question.audio && element("audio", { src: `/media/${question.audio}`, controls: true }),
    textField("What they said", question, "transcript"),
    textField("What a right answer names or says (separate several with |)", question, "answer"),
    editor && paragraph("muted", "Drag a box around the object they meant. Hold Shift to add another."),
    questionControls(question, editor),
  ].filter(Boolean));
}

function renderAgreement(coderPairs) {
  const tableRow = (label, tag, cells) =>
    element("tr", {}, element("th", {}, label), cells.map((cell) => element(tag, {}, cell)));
  const header = tableRow("", "th", coderPairs.map((pair) => `${pair.coder} and ${pair.other_coder}`));
  const rows = Object.entries(AGREEMENT_LABELS).map(([key, label]) =>
    tableRow(label, "td", coderPairs.map((pair) => pair[key]?.toFixed(key === "trials" ? 0 : 2) ?? "–")));
  byId("agreement").hidden = coderPairs.length === 0;
  byId("agreement").replaceChildren(element("h2", {}, "Inter-rater agreement"), element("table", {}, header, rows));
}

/** Without an index, the server chooses the first uncoded trial. */
async function loadTrial(index = "") {
  state = (await request(`/state?index=${index}`)) ?? state;
  if (!state) return;
  const { trials } = state;
  const codedCount = trials.filter((trial) => trial.coded).length;
  byId("title").textContent = state.title;
  const [coder, noun] = state.coder ? [`Coder ${state.coder} · `, "trial"] : ["", "recording"];
  byId("subtitle").textContent = `${coder}${codedCount} of ${trials.length} ${noun}s coded`;
  byId("task").hidden = byId("exclusion").hidden = !state.coder;
  byId("trials").replaceChildren(...trials.map(({ label, coded }, value) =>
    element("option", { value, selected: value === state.index }, `${label}${coded ? " ✓" : ""}`)));
  byId("task").replaceChildren(
    element("h2", {}, "Their task"),
    paragraph("instruction", state.task),
    ...state.notes.map((note) => paragraph("muted", `Experimenter: ${note}`)));
  byId("excluded").checked = state.excluded;
  Object.assign(byId("reason"), { value: state.reason, hidden: !state.excluded });
  byId("saved").textContent = codedCount === trials.length ? `Every ${noun} is coded.` : "";
  hasUnsavedChanges = false;
  renderQuestion(0);
  renderAgreement(state.agreement);
}

const saveTrial = () => postAction("save", {
  index: state.index, marks: state.questions, excluded: byId("excluded").checked, reason: byId("reason").value,
});

/** The next uncoded trial, wrapping round to the start; the current one if no other is left. */
function nextTrialIndex() {
  const uncoded = [...state.trials.keys()].filter((index) => index !== state.index && !state.trials[index].coded);
  return uncoded.find((index) => index > state.index) ?? (uncoded.length ? "" : state.index);
}

byId("save").onclick = async (event) => {
  if (event.detail > 1) return; // The second click of a double click would save an unseen trial.
  if (questionIndex + 1 < state.questions.length && !byId("excluded").checked) renderQuestion(questionIndex + 1);
  else if (await saveTrial()) await loadTrial(nextTrialIndex());
};
byId("trials").onchange = async ({ target }) => {
  if (!hasUnsavedChanges || (await saveTrial())) await loadTrial(target.value);
  else target.value = state.index;
};
byId("excluded").onchange = ({ target }) => {
  byId("reason").hidden = !target.checked;
  markUnsaved();
};
byId("reason").oninput = markUnsaved;
addEventListener("beforeunload", (event) => hasUnsavedChanges && event.preventDefault());
loadTrial();
