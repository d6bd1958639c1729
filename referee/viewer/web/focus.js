// Keeping the keyboard's place when the link that it is on is drawn anew.
import { byId } from "./dom.js";

/** Redraw, then focus the same link, or a neighbour, or else the page's body. @param {() => void} redraw */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const region = focused?.closest("#chances, #chart, #sheet, #plays, #list, .caption");
  const { view } = document.body.dataset;
  redraw();
  if (!(focused instanceof HTMLElement || focused instanceof SVGElement) || !region) return;
  if (focused.checkVisibility()) return focused.focus({ preventScroll: true });
  const links = view === document.body.dataset.view ? [...region.querySelectorAll("a")] : [];
  const same = links.find((link) => link.getAttribute("href") === focused.getAttribute("href"));
  (same ?? links.pop() ?? byId("main")).focus({ preventScroll: true });
}
