// DOM construction for all pages. Strings always become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

/** Create an element. Arrays of children are flattened, and false or empty children are skipped. */
export function element(tag, properties = {}, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children.flat().filter((child) => child || child === 0));
  return created;
}

export const paragraph = (className, text) => element("p", { className }, text);

/** A click handler that ignores the second click of a double click, which may land on a new button. */
export const onSingleClick = (handle) => (event) => event.detail < 2 && handle();

const renderedKeys = new WeakMap();

/**
 * Replace the children of `container` with the result of `render`, if `dependencies` have changed.
 * Skipping needless renders preserves the keyboard focus, and clicks that are in progress.
 */
export function renderIfChanged(container, dependencies, render) {
  const key = JSON.stringify(dependencies);
  if (renderedKeys.get(container) === key) return;
  renderedKeys.set(container, key);
  container.replaceChildren(...[render()].flat(2).filter(Boolean));
}

export const setText = (container, text) => renderIfChanged(container, text, () => text);
