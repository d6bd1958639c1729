// Building elements. Text only ever goes in as text nodes, so it can never become markup.

/** @typedef {Node | string | number | null | false} Child */
/** @typedef {Record<string, string | number>} Attributes */

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  const present = children.filter((child) => child !== null && child !== false);
  parent.replaceChildren(...present.map((child) => (child instanceof Node ? child : `${child}`)));
}

/**
 * @template {Element} T
 * @param {T} element @param {Attributes} attributes @param {Child[]} children
 */
function built(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  fill(element, ...children);
  return element;
}

/** @param {string} tag @param {string | Attributes} classOrMore @param {Child[]} children */
export function html(tag, classOrMore = {}, ...children) {
  const attributes = typeof classOrMore === "string" ? { class: classOrMore } : classOrMore;
  return built(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return built(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Child[]} headings @param {HTMLElement[]} rows */
export function grid(headings, rows) {
  const head = html("tr", {}, ...headings.map((heading) => html("th", {}, heading)));
  // A phone has no room for columns, so there each cell carries its heading.
  for (const line of rows) {
    [...line.children].forEach((cell, index) => {
      cell.setAttribute("data-heading", head.children[index].textContent ?? "");
    });
  }
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows));
}

/** @param {Child[]} cells */
export function row(cells, current = false) {
  return html("tr", current ? "current" : {}, ...cells.map((cell) => html("td", {}, cell)));
}

/** @param {number} value */
export function points(value) {
  return `${value}`.replace("-", "−");
}

/** @param {number} value */
export function signed(value) {
  return (value > 0 ? "+" : "") + points(value);
}
