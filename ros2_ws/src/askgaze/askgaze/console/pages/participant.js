// The participant's screen. It never names the condition.

import { byId, follow, make, ratingForm, redraw, text } from "./shared.js";

const GONE = "One moment, please.";
const heading = (words) => make("h1", {}, words);

function screen({ stage, design, trial, task, plan }, paused, said) {
  const place = text("soft", `${trial} of ${plan.length}`);
  if (stage === "rating") return [place, ratingForm(design, GONE)];
  if (stage === "done") return [heading("That was all. Thank you!"), text("", "You can take the glasses off.")];
  if (paused) return [heading("Paused"), text("", "askgaze is not recording.")];
  if (stage === "check") {
    return [
      text("", "Please look at the dot in the middle."),
      make("img", { className: "target", src: "/media/target.png", alt: "A dot between four squares" }),
    ];
  }
  if (stage === "ready") return [place, heading("The next task begins in a moment.")];
  const unanswered = said?.status === "failed" ? "Sorry, there is no answer. Please ask again." : "…";
  return [
    place, heading(design.tasks[task]),
    said && make("div", { className: "said" }, text("soft", said.question), text("", said.answer || unanswered)),
  ];
}

follow(() => "/state", ({ session, paused, exchanges }) => {
  const { stage, trial, attempts, speaks } = session;
  const said = stage === "trial" && !speaks ? exchanges.findLast((each) => each.in_trial) : undefined;
  const facts = [session.participant, stage, trial, attempts, stage !== "rating" && paused, said];
  redraw(byId("screen"), facts, () => screen(session, paused, said));
}, GONE);
