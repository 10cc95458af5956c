// The coding page. It shows one question of one trial at a time, and saves whole trials.
// Outside a study, each recording takes the place of a trial.

import { postAction, request } from "./api.js";
import { boxEditor } from "./box_editor.js";
import { byId, element, onSingleClick, paragraph, renderIfChanged } from "./dom.js";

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
const REFRESH_INTERVAL_MS = 2000;
let state;
let questionIndex;
let savedForm;
let showsFixations = false;

function form() {
  const excluded = byId("excluded").checked;
  return { key: state.key, marks: state.questions, excluded, reason: excluded ? byId("reason").value : "" };
}

const hasUnsavedChanges = () => state && JSON.stringify(form()) !== savedForm;

function textField(label, question, key) {
  const input = element("input", { value: question[key], maxLength: 4000, autocomplete: "off" });
  input.oninput = () => (question[key] = input.value);
  return element("label", { className: "field" }, label, input);
}

function questionControls(question, editor) {
  const clearBoxes = () => {
    question.boxes = [];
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
  const editor = question?.image && boxEditor(question, () => showsFixations);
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

/** Show what other people can change too: the list of trials, and the agreement. */
function renderProgress() {
  const { trials, key, agreement } = state;
  const codedCount = trials.filter((trial) => trial.coded).length;
  const [coder, noun] = state.coder ? [`Coder ${state.coder} · `, "trial"] : ["", "recording"];
  byId("subtitle").textContent = `${coder}${codedCount} of ${trials.length} ${noun}s coded`;
  renderIfChanged(byId("trials"), [trials, key], () => trials.map(({ key: value, label, coded }) =>
    element("option", { value, selected: value === key }, `${label}${coded ? " ✓" : ""}`)));
  byId("clear").hidden = !state.coder || !trials.find((trial) => trial.key === key).coded;
  byId("saved").textContent = codedCount === trials.length ? `Every ${noun} is coded.` : "";
  renderAgreement(agreement);
}

/** Without a key, the server chooses the first uncoded trial. */
async function loadTrial(key = "") {
  const loaded = await request(`/state?key=${key}`);
  if (!loaded) return;
  state = loaded;
  byId("title").textContent = state.title;
  byId("task").hidden = byId("exclusion").hidden = !state.coder;
  byId("task").replaceChildren(
    element("h2", {}, "Their task"),
    paragraph("instruction", state.task),
    ...state.notes.map((note) => paragraph("muted", `Experimenter: ${note}`)));
  byId("excluded").checked = state.excluded;
  Object.assign(byId("reason"), { value: state.reason, hidden: !state.excluded });
  savedForm = JSON.stringify(form());
  renderQuestion(0);
  renderProgress();
}

/** A server that now runs for another coder is not followed. It refuses this page's saves. */
async function refresh() {
  const shown = state;
  const latest = shown && !document.hidden && (await request(`/state?key=${shown.key}`));
  if (latest && state === shown && latest.coder === shown.coder) {
    if (latest.key === shown.key) {
      Object.assign(state, { trials: latest.trials, agreement: latest.agreement });
      renderProgress();
    } else await loadTrial();
  }
  setTimeout(refresh, REFRESH_INTERVAL_MS);
}

/** The next uncoded trial, wrapping round to the start; the current one if no other is left. */
function nextTrialKey() {
  const index = state.trials.findIndex((trial) => trial.key === state.key);
  const others = [...state.trials.slice(index + 1), ...state.trials.slice(0, index)];
  return others.find((trial) => !trial.coded)?.key ?? state.key;
}

byId("save").onclick = onSingleClick(async () => {
  if (questionIndex + 1 < state.questions.length && !byId("excluded").checked) renderQuestion(questionIndex + 1);
  else if (await postAction("save", form())) await loadTrial(nextTrialKey());
});
byId("clear").onclick = onSingleClick(async () => {
  const { key } = state;
  if (confirm("Delete your coding of this trial?") && (await postAction("clear", { key }))) await loadTrial(key);
});
byId("trials").onchange = async ({ target }) => {
  const key = target.value;
  if (!hasUnsavedChanges() || (await postAction("save", form()))) await loadTrial(key);
  else target.value = state.key;
};
byId("excluded").onchange = ({ target }) => (byId("reason").hidden = !target.checked);
addEventListener("beforeunload", (event) => hasUnsavedChanges() && event.preventDefault());
loadTrial().then(refresh);
