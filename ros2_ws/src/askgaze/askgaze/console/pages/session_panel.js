// The experimenter's panel.

import { act, byId, make, ratingForm, redraw, text } from "./shared.js";

const LABELS = {
  measure: "Measure", correct: "Correct the offset, and go on", start: "Start trial", end: "End trial",
  repeat: "Repeat trial", check: "Check gaze", skip_rating: "Skip the ratings",
};
const LOADING = { vlm: "the model" };
const degrees = (value) => `${value.toFixed(1)}°`;

function buttons(actions, main, others, labels = {}) {
  const button = (action) => make("button", {
    className: action === main ? "main" : "",
    disabled: !actions.includes(action),
    // The second click of a double one would land on the next stage's button.
    onclick: (event) => event.detail < 2 && act(action),
  }, labels[action] ?? LABELS[action]);
  const shown = [main, ...others.filter((each) => actions.includes(each))].filter(Boolean);
  return make("div", { className: "row" }, shown.map(button));
}

function check({ check, measuring, finished, plan }, actions) {
  const isLast = finished === plan.length;
  const measured = !measuring && check?.error_deg !== undefined;
  let finding = text("", "Show the target, ask them to look at its dot, and measure.");
  if (measuring) finding = text("instruction", "Measuring, for three seconds…");
  else if (measured) {
    const corrected = `Corrected, it would be ${degrees(check.corrected_error_deg)}.`;
    const more = actions.includes("correct") ? corrected : "Were they looking at the dot?";
    finding = text("instruction", `Gaze error: ${degrees(check.error_deg)}. ${isLast ? "" : more}`);
  } else if (check) finding = text("warning", check.fault);
  const labels = {
    measure: check ? "Measure again" : "Measure", repeat: "Repeat the last trial",
    go_on: !measured ? "Skip the check" : isLast ? "Finish" : "Go on as it is",
  };
  const others = measured ? [...(isLast ? [] : ["correct"]), "measure"] : ["go_on"];
  return [
    make("h3", {}, isLast ? "Last gaze check" : "Gaze check"), finding,
    buttons(actions, measured ? "go_on" : "measure", [...others, "repeat"], labels),
    make("p", { className: "soft" }, "The target is on the participant's screen, or ",
      make("a", { href: "/media/target.png", target: "_blank" }, "print it"), "."),
  ];
}

function trial(session, actions, waiting) {
  const { stage, design } = session;
  const doing = { ready: "next", trial: "running", rating: "being rated" }[stage];
  const head = [
    make("h3", {}, `Trial ${session.trial} of ${session.plan.length}: ${doing}`),
    text("soft", `Condition: ${session.condition} · Task: ${session.task}`),
    text("instruction", design.tasks[session.task]),
  ];
  if (stage === "trial") return [head, buttons(actions, "end", ["repeat"])];
  if (stage === "rating") {
    const byHand = make("details", {}, make("summary", {}, "Enter their ratings here"), ratingForm(design));
    return [head, make("p", {}, byHand), buttons(actions, "", ["repeat", "skip_rating"])];
  }
  return [
    head,
    session.again === "interrupted" && text("warning", "This trial was cut off, so it comes again."),
    waiting.length > 0 && text("warning", `Waiting for ${waiting.map((each) => LOADING[each] ?? each).join(", ")}…`),
    buttons(actions, "start", ["check", "repeat"], { repeat: "Repeat the last trial" }),
  ];
}

export function drawSession({ session, actions, waiting_for: waiting }) {
  const { design, finished, plan, stage, notes } = session;
  for (const id of ["session", "noting", "screen"]) byId(id).hidden = false;
  redraw(byId("title"), design.title, () => design.title);
  const who = `Participant ${session.participant} · order ${session.order}`;
  redraw(byId("who"), who, () => who);
  redraw(byId("progress"), [finished, stage, plan], () =>
    plan.map(([condition, task], index) => make("span", {
      title: `${condition}: ${task}`,
      className: index < finished ? "done" : index === finished && stage !== "check" ? "now" : "",
    })));
  redraw(byId("notes"), notes, () => notes.map((each) => text("soft", `Trial ${each.trial}: ${each.text}`)));
  redraw(byId("stage"), [{ ...session, notes: [] }, actions, stage === "ready" && waiting], () => {
    if (stage === "check") return check(session, actions);
    if (stage !== "done") return trial(session, actions, waiting);
    return [make("h3", {}, "Session complete"), text("", "All is saved. Press Ctrl-C in the terminal to end it.")];
  });
}
