// The search field and the filters on mutants, which the list and the source share.

/** @param {string} label */
function searchField(label) {
  const input = h("input", { type: "search", placeholder: label, ariaLabel: label });
  input.oninput = () => choose({ q: input.value });
  return input;
}

/** @param {HTMLInputElement} input */
function syncSearch(input) {
  const wanted = chosen().get("q") ?? "";
  if (input.value !== wanted) input.value = wanted;
}

/** A test of whether a text holds every word of the search. */
function searchTest() {
  const words = (chosen().get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {() => string} */ text) => {
    const lower = words.length ? text().toLowerCase() : "";
    return words.every((word) => lower.includes(word));
  };
}

/** @param {string} key @param {string} label @param {string[][]} options values with labels */
function menu(key, label, options) {
  const items = [["", `Any ${label}`], ...options];
  const select = h(
    "select",
    { name: key, ariaLabel: label },
    items.map(([value, text]) => h("option", { value }, text)),
  );
  select.onchange = () => choose({ [key]: select.value });
  return select;
}

function chosenVerdicts() {
  return new Set(chosen().get("verdict")?.split(",").filter(Boolean));
}

/** @param {Verdict} verdict */
function verdictToggle(verdict) {
  const count = h("span", "count");
  const button = h("button", { type: "button" }, sign(verdict), verdictLabels.get(verdict), count);
  button.onclick = () => {
    const verdicts = chosenVerdicts();
    if (!verdicts.delete(verdict)) verdicts.add(verdict);
    choose({ verdict: [...verdicts].join(",") });
  };
  return { verdict, button, count };
}

/**
 * @template {Brief} Item
 * @param {Item[]} mutants
 * @param {(mutant: Item) => FileRow} fileOf
 */
function mutantFilters(mutants, fileOf) {
  const search = searchField("Search code, method, file or id");
  const toggles = contents.verdicts.map(([verdict]) => verdictToggle(verdict));
  const operators = contents.operators.map(([name]) => [name, name]);
  const menus = [menu("stage", "stage", contents.stages), menu("operator", "operator", operators)];
  const present = new Set(mutants.map((it) => it.verdict));
  const buttons = toggles.map((it) => it.button);
  const group = h("div", { className: "toggles", role: "group", ariaLabel: "Verdicts" }, buttons);

  /** Brings the controls in line with the address, and returns the mutants that pass. */
  function apply() {
    const [now, verdicts, isFound] = [chosen(), chosenVerdicts(), searchTest()];
    const [stage, operator] = [now.get("stage"), now.get("operator")];
    const textOf = (/** @type {Item} */ it) =>
      [it.id, fileOf(it).name, it.method, ...it.operators, it.description.join("")].join(" ");
    const found = mutants.filter(
      (it) =>
        (!stage || it.stage === stage) &&
        (!operator || it.operators.includes(operator)) &&
        isFound(() => textOf(it)),
    );
    syncSearch(search);
    for (const select of menus) select.value = now.get(select.name) ?? "";
    for (const { verdict, button, count } of toggles) {
      button.hidden = !present.has(verdict) && !verdicts.has(verdict);
      button.ariaPressed = String(verdicts.has(verdict));
      count.textContent = numbers.format(found.filter((it) => it.verdict === verdict).length);
    }
    return verdicts.size ? found.filter((it) => verdicts.has(it.verdict)) : found;
  }
  return { element: h("div", "filters", group, menus, search), apply };
}

function noMatch() {
  const none = { q: "", verdict: "", stage: "", operator: "", module: "" };
  const clear = h("button", { type: "button", onclick: () => choose(none) }, "Clear the filters");
  return h("p", "empty", "Nothing matches. ", clear);
}
