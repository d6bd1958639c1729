// Keeps a page up to date by replacing the parts that changed. A reload would cancel a click that
// is waiting for its answer, and empty a form.

const asServed = new WeakMap();

const partsOf = (page) => [...page.querySelectorAll("#ladder-state, main > *")];
const secondsOf = (page) => Number(page.querySelector("[data-refresh]")?.dataset.refresh);

function remember(page) {
  for (const part of partsOf(page)) asServed.set(part, part.outerHTML);
}

function isInUse(part) {
  const selection = getSelection();
  return (
    part.querySelector("[data-edited], :is(input, select, textarea):focus") ||
    (!selection.isCollapsed && selection.containsNode(part, true))
  );
}

/** Shows `fresh`, unless that would take something from the reader. Returns whether it did. */
function show(fresh) {
  remember(fresh);
  const stale = partsOf(document);
  const [state, ...parts] = partsOf(fresh).map((part) => {
    const same = stale.findIndex((old) => asServed.get(old) === asServed.get(part));
    return same < 0 ? part : stale.splice(same, 1)[0];
  });
  if (document.body.matches(":active") || stale.some(isInUse)) return false;
  const main = document.querySelector("main");
  const { href } = document.activeElement;
  if (stale.includes(document.querySelector("#ladder-state"))) stale.shift().replaceWith(state);
  for (const part of stale) part.remove();
  parts.forEach((part, place) => {
    if (main.children[place] !== part) main.insertBefore(part, main.children[place] ?? null);
  });
  if (href && document.activeElement === document.body) {
    [...main.querySelectorAll("a")].find((a) => a.href === href)?.focus({ preventScroll: true });
  }
  return true;
}

async function fetchPage() {
  try {
    const answer = await fetch(location.href, { cache: "no-store", redirect: "error" });
    return answer.ok && new DOMParser().parseFromString(await answer.text(), "text/html");
  } catch {
    return false; // The server may be restarting.
  }
}

remember(document);
addEventListener("input", (event) => event.target.toggleAttribute("data-edited", true));
for (let seconds = secondsOf(document); seconds; ) {
  await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  const fresh = !document.hidden && (await fetchPage());
  if (fresh && show(fresh)) seconds = secondsOf(fresh);
}
