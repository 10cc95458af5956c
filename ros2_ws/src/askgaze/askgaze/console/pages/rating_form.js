// The rating scales shown after a trial, on the participant's screen and the experimenter's.

import { postAction } from "./api.js";
import { element } from "./dom.js";

/** Return a scale for each statement, and a button that is enabled once all are rated. */
export function ratingForm({ design, step }, offlineMessage) {
  const ratings = {};
  const submit = element("button", { className: "primary", disabled: true }, "Done");
  submit.onclick = () => postAction("rate", { ratings, step }, offlineMessage);
  const scales = Object.entries(design.ratings).map(([name, statement]) => {
    const buttons = Array.from({ length: design.rating_points }, (_, index) =>
      element("button", { ariaPressed: "false", onclick: () => select(index + 1) }, index + 1));
    function select(rating) {
      ratings[name] = rating;
      buttons.forEach((button, index) => (button.ariaPressed = String(index + 1 === rating)));
      submit.disabled = Object.keys(ratings).length < scales.length;
    }
    const anchors = [design.rating_low, design.rating_high].map((label) => element("span", {}, label));
    return element("fieldset", {},
      element("legend", {}, statement),
      element("div", { className: "scale" }, buttons),
      element("div", { className: "anchors" }, anchors));
  });
  return [...scales, submit];
}
