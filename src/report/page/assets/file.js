// The view of one file: its source, and beside it the selected mutant or a list of them.

/** @param {Mutant[]} mutants @param {Mutant} [selected] */
function mutantList(mutants, selected) {
  const list = h("ul", "choices");
  const more = inBatches(list, mutants, (it) => {
    const button = h(
      "button",
      {
        type: "button",
        ariaCurrent: String(it === selected),
        onclick: () => choose({ mutant: it.id }),
      },
      h("i", { className: `sign ${it.verdict}`, role: "img", ariaLabel: it.verdict }),
      h("span", {}, sentence(it.description)),
      h("small", {}, String(it.span[0])),
    );
    return h("li", {}, button);
  });
  return [list, more];
}

/** @param {string} label @param {string} symbol @param {() => void} onclick */
function iconButton(label, symbol, onclick) {
  return h(
    "button",
    { type: "button", className: "icon", ariaLabel: label, title: label, onclick },
    symbol,
  );
}

/** @param {FileRow} file */
function fileHeading(file) {
  const { folder, base } = splitPath(file.name);
  const tally = `${numbers.format(file.detected)} of ${numbers.format(file.detected + file.survived)} detected`;
  const score = h("span", "score", h("b", {}, file.percent), scoreBar(file), h("small", {}, tally));
  return h("div", "heading", h("h1", {}, base), h("p", {}, folder), file.score !== null && score);
}

/** @param {FileRow} file @returns {Promise<View>} */
async function fileView(file) {
  const data = /** @type {FileData} */ (await load(file.address));
  const filters = mutantFilters(data.mutants, () => file);
  const source = sourcePane(data.lines);
  const [state, place, body] = [h("span", { role: "status" }), h("small"), h("div", "body")];
  const bar = h(
    "header",
    {},
    state,
    place,
    iconButton("Previous mutant (k)", "↑", () => step(-1, false)),
    iconButton("Next mutant (j)", "↓", () => step(1, false)),
    iconButton("Close (Esc)", "×", () => choose({ mutant: "" })),
  );
  const panel = h("aside", { className: "panel", ariaLabel: "Mutant" }, bar, body);
  const panes = h("div", "panes", source.element, panel);
  const element = h("div", "file", fileHeading(file), filters.element, panes);
  /** @type {Mutant[]} */
  let shown = [];

  function findSelected() {
    const id = chosen().get("mutant");
    return id ? data.mutants.find((it) => it.id.startsWith(id)) : undefined;
  }

  /** @param {number} by @param {boolean} survivorsOnly */
  function step(by, survivorsOnly) {
    const order = by > 0 ? shown : shown.toReversed();
    const selected = findSelected();
    const after = selected ? order.indexOf(selected) + 1 : 0;
    const next = [...order.slice(after), ...order].find(
      (it) => !survivorsOnly || it.verdict === "survived",
    );
    if (next) choose({ mutant: next.id });
  }

  /** @param {Mutant} selected */
  function showMutant(selected) {
    const neighbours = shown.filter((it) => it.span[0] === selected.span[0]);
    fill(state, badge(selected));
    place.textContent = `${shown.indexOf(selected) + 1} of ${shown.length}`;
    fill(
      body,
      details(selected, data),
      neighbours.length > 1 && part("On this line", mutantList(neighbours, selected)),
    );
  }

  function showList() {
    const isGone = chosen().has("mutant");
    fill(state, h("b", {}, counted(shown.length, "mutant")));
    place.textContent = "";
    const list = shown.length
      ? mutantList(shown.toSorted((a, b) => urgency(a) - urgency(b)))
      : noMatch();
    fill(body, isGone && h("p", "notice", "The linked mutant is not in this run."), list);
  }

  function update() {
    const [passing, selected] = [new Set(filters.apply()), findSelected()];
    // A link leads to its mutant, whatever the filters say.
    shown = data.mutants.filter((it) => passing.has(it) || it === selected);
    const hadFocus = body.contains(document.activeElement);
    source.show(shown, selected);
    panes.classList.toggle("open", Boolean(selected));
    if (selected) showMutant(selected);
    else showList();
    body.scrollTop = 0;
    if (hadFocus) body.focus();
    if (selected) source.rows[selected.span[0] - 1]?.scrollIntoView({ block: "nearest" });
  }
  body.tabIndex = -1;
  return { element, update, step };
}
