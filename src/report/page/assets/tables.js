// The tables of modules, files and mutants.

/** @typedef {Tally & {name: string}} Named */

/** @type {Record<string, (a: Named, b: Named) => number>} */
const orders = {
  name: (a, b) => (a.name < b.name ? -1 : 1),
  // What has no score comes last.
  score: (a, b) => (a.score ?? 101) - (b.score ?? 101) || b.survived - a.survived,
  survived: (a, b) => b.survived - a.survived,
  detected: (a, b) => b.detected - a.detected,
  unscored: (a, b) => b.unscored - a.unscored,
};

function chosenOrder() {
  const key = chosen().get("sort") ?? "";
  return Object.hasOwn(orders, key) ? key : "score";
}

/** @param {Tally} tally */
function scoreBar(tally) {
  const part = (/** @type {string} */ style, /** @type {number} */ count) => {
    const element = h("i", style);
    element.style.flexGrow = String(count);
    return count > 0 && element;
  };
  const parts = [part("killed", tally.detected), part("survived", tally.survived)];
  return h("span", { className: "bar", ariaHidden: "true" }, parts);
}

/** @param {Tally} tally @param {Child[]} name */
function tallyRow(tally, ...name) {
  const count = (/** @type {number} */ value, /** @type {string} */ style) =>
    h("td", `number ${style} ${value ? "" : "zero"}`, numbers.format(value));
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, name),
    h("td", {}, h("span", "score", h("b", {}, tally.percent), scoreBar(tally))),
    count(tally.survived, "alive"),
    count(tally.detected, "wide"),
    count(tally.unscored, "wide"),
  );
}

/**
 * @template {Named} Row
 * @param {string} title of the first column
 * @param {number} first how many rows it shows at first
 * @param {(row: Row) => HTMLElement} render
 */
function tallyTable(title, first, render) {
  const columns = [
    ["name", title, ""],
    ["score", "Score", "score-column"],
    ["survived", "Survived", "number"],
    ["detected", "Detected", "number wide"],
    ["unscored", "Not scored", "number wide"],
  ];
  const heads = columns.map(([sort, label, className]) => {
    const button = h("button", { type: "button", onclick: () => choose({ sort }) }, label);
    return h("th", { scope: "col", className }, button);
  });
  const [body, foot] = [h("tbody"), h("div")];
  const table = h("table", "rows", h("thead", {}, h("tr", {}, heads)), body);

  /** @param {Row[]} rows */
  function show(rows) {
    const order = chosenOrder();
    const direction = ["name", "score"].includes(order) ? "ascending" : "descending";
    for (const [at, [key]] of columns.entries()) {
      heads[at].ariaSort = key === order ? direction : null;
    }
    fill(
      foot,
      inBatches(body, rows.toSorted(orders[order]), render, first),
      !rows.length && noMatch(),
    );
  }
  return { element: h("div", {}, table, foot), show };
}

/** @param {string} title @param {Child[]} controls @param {HTMLElement} table */
function tableCard(title, controls, table) {
  const header = h("header", {}, h("h2", {}, title), controls);
  return h("section", { className: "card", ariaLabel: title }, header, table);
}

/** Completes the overview, whose upper part is in the page already. @returns {View} */
function overviewView() {
  const modules = contents.modules.map(([name, tally]) => ({ name, ...tally }));
  const moduleTable = tallyTable("Module", 8, ({ name, ...tally }) =>
    tallyRow(tally, h("a", { href: address({ module: name }) }, name)),
  );
  const fileTable = tallyTable("File", 50, (file) => {
    const { folder, base } = splitPath(file.name);
    const link = h("a", { href: address({ file: file.name }), title: file.name }, base);
    return tallyRow(file, h("span", "path", link, h("small", {}, folder)));
  });
  const search = searchField("Search files");
  const moduleMenu = menu(
    "module",
    "module",
    modules.map(({ name }) => [name, name]),
  );
  const hasModules = modules.length > 1;
  const files = tableCard("Files", [hasModules && moduleMenu, search], fileTable.element);
  fill(
    byId("tables"),
    hasModules && tableCard("Modules", [], moduleTable.element),
    contents.files.length > 0 && files,
  );
  moduleTable.element.onclick = ({ target }) => {
    if (target instanceof HTMLAnchorElement) files.scrollIntoView();
  };

  let shown = "";
  function update() {
    // Rows that are left alone keep their batches, for a reader who comes back from a file.
    if (shown === `#${chosen()}`) return;
    shown = `#${chosen()}`;
    const [module, isFound] = [chosen().get("module"), searchTest()];
    syncSearch(search);
    moduleMenu.value = module ?? "";
    moduleTable.show(modules);
    fileTable.show(
      contents.files.filter((it) => (!module || it.module === module) && isFound(() => it.name)),
    );
  }
  return { element: byId("overview"), update };
}

/** @param {Listed} mutant */
function mutantRow(mutant) {
  const { file, id, line, method, description, operators } = mutant;
  const kept = chosen();
  kept.delete("view");
  const href = address({ file: file.name, mutant: id }, kept);
  return h(
    "tr",
    {},
    h("td", {}, badge(mutant)),
    h(
      "th",
      { scope: "row" },
      h("a", { href }, sentence(description)),
      h("small", {}, operators.join(", ")),
    ),
    h("td", { title: file.name }, `${splitPath(file.name).base}:${line}`, h("small", {}, method)),
  );
}

/** Every mutant of the run, survivors first. @returns {Promise<View>} */
async function mutantsView() {
  const all = await allMutants();
  const mutants = contents.verdicts.flatMap(([name]) => all.filter((it) => it.verdict === name));
  const filters = mutantFilters(mutants, (it) => it.file);
  const [body, foot, extent] = [h("tbody"), h("div"), h("p", { role: "status" })];
  const heads = ["Verdict", "Change", "Place"].map((it) => h("th", { scope: "col" }, it));
  const table = h("table", "rows mutants", h("thead", {}, h("tr", {}, heads)), body);
  const element = h(
    "div",
    "sheet",
    h("div", "heading", h("h1", {}, "Mutants"), extent),
    filters.element,
    h("section", "card", table, foot),
  );
  function update() {
    const shown = filters.apply();
    extent.textContent = `${numbers.format(shown.length)} of ${counted(mutants.length, "mutant")}`;
    const none = mutants.length ? noMatch() : h("p", "empty", "This run has no mutants.");
    fill(foot, inBatches(body, shown, mutantRow), !shown.length && none);
  }
  return { element, update };
}
