// What every view needs: elements, the address, and data.

/** @type {Contents} */
const contents = JSON.parse(byId("contents").textContent);
const verdictLabels = new Map(contents.verdicts);
const stageLabels = new Map(contents.stages);

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Makes an element. Strings become text nodes, so no text is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties or a class
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function h(tag, properties = {}, ...children) {
  const given = typeof properties === "string" ? { className: properties } : properties;
  const element = document.createElement(tag);
  Object.assign(element, given);
  return fill(element, ...children);
}

/**
 * @template {HTMLElement} Parent
 * @param {Parent} parent
 * @param {(Child | Child[])[]} children
 */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) if (child) parent.append(child);
  return parent;
}

/** @param {Sentence} parts */
function sentence(parts) {
  return parts.map((part, at) => (at % 2 && part ? h("code", {}, part) : part));
}

/** @param {Line} tokens */
function coloured(tokens) {
  return tokens.map(([style, text]) => (style ? h("span", style, text) : text));
}

const numbers = new Intl.NumberFormat("en");

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** The verdict as a shape. @param {Verdict} verdict */
function sign(verdict) {
  return h("i", { className: `sign ${verdict}`, ariaHidden: "true" });
}

/** The verdict as a shape and in words, with the stage. @param {Brief} mutant */
function badge({ verdict, stage }) {
  const where = stage && h("span", "stage", ` ${stageLabels.get(stage)}`);
  return h("span", `status ${verdict}`, sign(verdict), verdictLabels.get(verdict), where);
}

/** Lower for a verdict that calls for more attention. @param {{verdict: Verdict}} mutant */
function urgency({ verdict }) {
  return contents.verdicts.findIndex(([name]) => name === verdict);
}

/** A path's folder, with its closing slash, and its last name. @param {string} path */
function splitPath(path) {
  const at = path.lastIndexOf("/") + 1;
  return { folder: path.slice(0, at), base: path.slice(at) };
}

/** The address holds all that is chosen, so any view can be linked to. */
function chosen() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {Record<string, string>} changes where an empty value removes its key */
function address(changes, from = new URLSearchParams()) {
  for (const [key, value] of Object.entries(changes)) {
    if (value) from.set(key, value);
    else from.delete(key);
  }
  return `#${from.toString().replaceAll("%2F", "/").replaceAll("%2C", ",")}`;
}

/** Changes the address within a view, which adds nothing to the history.
 * @param {Record<string, string>} changes */
function choose(changes) {
  const next = address(changes, chosen());
  // An empty address would scroll to the top.
  location.replace(next === "#" ? "#view=overview" : next);
}

/** @param {string} src @returns {Promise<unknown>} */
function load(src) {
  return new Promise((resolve, reject) => {
    const script = h("script", { src });
    script.onload = script.onerror = () => {
      script.remove();
      if (script.payload) return resolve(script.payload);
      const remedy = 'Keep the folder "page" beside index.html, and reload after a new run.';
      reject(new Error(`${src} cannot be loaded. ${remedy}`));
    };
    document.head.append(script);
  });
}

/** @type {Listed[] | undefined} */
let listedMutants;

async function allMutants() {
  listedMutants ??= /** @type {IndexRow[]} */ (await load(contents.index)).map(
    ([id, at, line, verdict, stage, operators, method, description]) => {
      const file = contents.files[at];
      return { id, file, line, verdict, stage, operators, method, description };
    },
  );
  return listedMutants;
}

/**
 * Adds items to a list a batch at a time, so its length never slows the page.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} render
 * @param {number} first the size of the first batch
 * @returns the button that adds the next batch
 */
function inBatches(list, items, render, first = 100) {
  const batch = 100;
  const more = h("button", { className: "more", type: "button" });
  const add = () => {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + (shown ? batch : first)).map(render));
    const left = items.length - list.childElementCount;
    more.textContent = `Show more (${numbers.format(left)} left)`;
    more.hidden = left === 0;
  };
  more.onclick = add;
  list.replaceChildren();
  add();
  return more;
}
