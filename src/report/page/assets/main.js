// Shows the view that the address names, and listens to the keys.

const overview = overviewView();
const title = document.title;
const keysDialog = /** @type {HTMLDialogElement} */ (byId("keys"));
/** Where each view was scrolled to, for a reader who comes back. @type {Map<string, number>} */
const scrolled = new Map();
/** @type {{name: string, view: View} | undefined} */
let current;

/** @param {string} message @returns {View} */
function problemView(message) {
  const back = h("a", { href: "#" }, "Go to the overview");
  const element = h(
    "div",
    "sheet",
    h("p", { className: "notice", role: "alert" }, message, " ", back),
  );
  return { element, update() {} };
}

/** A link needs only the start of an id, which outlasts a move to another line.
 * @param {string} id @returns {Promise<View>} */
async function linkView(id) {
  const found = (await allMutants()).filter((it) => it.id.startsWith(id));
  if (found.length === 0)
    throw new Error(`This run has no mutant ${id}. Its code may have changed.`);
  const [{ file }] = found;
  /** @type {Record<string, string>} */
  const target =
    found.length > 1
      ? { view: "mutants", q: id, mutant: "" }
      : { file: file.name, mutant: found[0].id };
  return { element: h("div"), update: () => choose(target) };
}

/** @returns {[name: string, make: () => Promise<View>]} */
function namedView() {
  const [name, id] = [chosen().get("file"), chosen().get("mutant")];
  if (name) {
    const file = contents.files.find((it) => it.name === name);
    const absent = async () => problemView(`This run has no mutants in ${name}.`);
    return [name, file ? () => fileView(file) : absent];
  }
  if (id) return [`Mutant ${id}`, () => linkView(id)];
  return chosen().get("view") === "mutants" ? ["Mutants", mutantsView] : ["", async () => overview];
}

async function route() {
  const [name, make] = namedView();
  if (current?.name === name) return current.view.update();
  document.body.ariaBusy = "true";
  const view = await make().catch((error) => problemView(error.message));
  document.body.ariaBusy = null;
  // The reader may have moved on while the data came.
  if (namedView()[0] !== name) return;
  if (current) scrolled.set(current.name, scrollY);
  current = { name, view };
  byId("overview").hidden = view !== overview;
  fill(byId("view"), view !== overview && view.element).hidden = view === overview;
  byId("to-overview").ariaCurrent = view === overview ? "page" : null;
  byId("to-mutants").ariaCurrent = name === "Mutants" ? "page" : null;
  document.title = name ? `${splitPath(name).base} · ${title}` : title;
  const isFile = Boolean(view.step);
  if (isFile) scrollTo(0, 0);
  view.update();
  // With the focus, the source follows the arrow keys.
  if (isFile) view.element.querySelector("section")?.focus({ preventScroll: true });
  else scrollTo(0, scrolled.get(name) ?? 0);
}

/** @param {number} by @param {boolean} survivorsOnly */
function move(by, survivorsOnly) {
  if (current?.view.step) return current.view.step(by, survivorsOnly);
  const links = [...(current?.view.element.querySelectorAll("a") ?? [])].filter((it) =>
    it.closest("tbody"),
  );
  const at = links.findIndex((it) => it.matches(":focus"));
  links[Math.max(0, at + by)]?.focus();
}

function leave() {
  if (current?.view.step && chosen().has("mutant")) choose({ mutant: "" });
  else location.hash = "";
}

/** A browser may deny storage to a page on disk. The choice then lasts until the page is left.
 * @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {}
}

function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  withStorage((it) => it.setItem("peaberry-theme", style.colorScheme));
}

/** @type {Record<string, (() => void) | undefined>} */
const keys = {
  j: () => move(1, false),
  k: () => move(-1, false),
  n: () => move(1, true),
  p: () => move(-1, true),
  o: () => byId("to-overview").click(),
  m: () => byId("to-mutants").click(),
  t: switchTheme,
  "/": () => current?.view.element.querySelector("input")?.focus(),
  "?": () => keysDialog.showModal(),
  Escape: leave,
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || keysDialog.open) return;
  const isField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  const action = isField ? key === "Escape" && (() => target.blur()) : keys[key];
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", route);
byId("theme").onclick = switchTheme;
byId("show-keys").onclick = () => keysDialog.showModal();
withStorage((it) => {
  document.documentElement.style.colorScheme = it.getItem("peaberry-theme") ?? "";
});
route();
