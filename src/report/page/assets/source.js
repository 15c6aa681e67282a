// A file's source, with each mutant on its span.

/**
 * The columns that a mutant covers on a line, from 0. Indentation within a span is left out.
 * @param {Mutant} mutant
 * @param {number} number
 * @param {string} text of that line
 */
function extentOn({ span: [line, column, endLine, endColumn] }, number, text) {
  const to = number === endLine ? endColumn - 1 : text.length;
  return [number === line ? column - 1 : Math.min(to, indentOf(text)), to];
}

/** @param {Mutant} mutant */
function isEmpty({ span: [line, column, endLine, endColumn] }) {
  return line === endLine && column === endColumn;
}

/** Which of the mutants at one place comes first: the most urgent, then the narrowest.
 * @param {Mutant} a @param {Mutant} b */
function byClaim(a, b) {
  const height = (/** @type {Mutant} */ { span }) => span[2] - span[0];
  const width = (/** @type {Mutant} */ { span }) => span[3] - span[1];
  return urgency(a) - urgency(b) || height(a) - height(b) || width(a) - width(b);
}

/** Selects the first of some mutants, or the one after the selected.
 * @param {Mutant[]} mutants @param {Mutant | undefined} selected */
function cycle(mutants, selected) {
  const at = selected ? mutants.indexOf(selected) : -1;
  choose({ mutant: mutants[(at + 1) % mutants.length].id });
}

/**
 * A line's text, cut wherever a token or a span starts or ends, so spans may nest and overlap.
 * @param {Line} tokens
 * @param {number} number
 * @param {Mutant[]} mutants that touch the line, in the order of their claims
 * @param {Mutant | undefined} selected
 */
function markedText(tokens, number, mutants, selected) {
  const text = textOfLine(tokens);
  const extents = mutants.map((it) => extentOn(it, number, text));
  const ends = [0];
  for (const [, token] of tokens) ends.push(ends[ends.length - 1] + token.length);
  const cuts = [...new Set([...ends, ...extents.flat()])].sort((a, b) => a - b);

  /** @param {Mutant[]} here @param {string} style @param {Child[]} content */
  const mark = (here, style, content) => {
    const isSelected = selected && here.includes(selected);
    // Underlining all of a block would hide the mutants within it. A bar in the margin stands in.
    const starting = here.filter((it) => it.span[0] === number);
    const verdict = isSelected ? selected.verdict : (starting[0]?.verdict ?? "");
    const className = [style, verdict, isSelected ? "selected" : ""].join(" ");
    const order = [...starting, ...here.filter((it) => it.span[0] !== number)];
    const onclick = () => getSelection()?.isCollapsed !== false && cycle(order, selected);
    return h("mark", { className, onclick }, content);
  };
  let token = 0;
  return cuts.flatMap((from, at) => {
    const to = cuts[at + 1] ?? from;
    while (ends[token + 1] <= from) token++;
    const piece = coloured([[tokens[token]?.[0] ?? "", text.slice(from, to)]]);
    const gaps = mutants.filter((it, at) => isEmpty(it) && extents[at][0] === from);
    const here = mutants.filter((_, at) => extents[at][0] <= from && from < extents[at][1]);
    return [
      gaps.length > 0 && mark(gaps, "gap", []),
      ...(here.length ? [mark(here, "", piece)] : piece),
    ];
  });
}

/** A button for each verdict among the mutants that start on a line.
 * @param {number} number @param {Mutant[]} mutants @param {Mutant | undefined} selected */
function pills(number, mutants, selected) {
  return contents.verdicts.map(([verdict, label]) => {
    const some = mutants.filter((it) => it.verdict === verdict && it.span[0] === number);
    const title = `Line ${number}: ${some.length} ${label.toLowerCase()}`;
    const properties = {
      className: `pill ${verdict}`,
      title,
      ariaLabel: title,
      onclick: () => cycle(some, selected),
    };
    return some.length > 0 && h("button", properties, sign(verdict), String(some.length));
  });
}

/** @param {Line[]} lines */
function sourcePane(lines) {
  const rows = lines.map((tokens) => {
    const [row, text] = [h("div", "line"), textOfLine(tokens)];
    // A line that wraps goes on under its own start.
    row.style.setProperty("--indent", `${indentOf(text.replaceAll("\t", "    "))}ch`);
    return row;
  });
  /** What each row shows, so that only those that change are drawn again. @type {string[]} */
  const drawn = [];

  /** @param {Mutant[]} shown @param {Mutant | undefined} selected */
  function show(shown, selected) {
    /** @type {Mutant[][]} */
    const touching = lines.map(() => []);
    for (const mutant of shown.toSorted(byClaim)) {
      for (let at = mutant.span[0] - 1; at < mutant.span[2]; at++) touching[at]?.push(mutant);
    }
    for (const [at, mutants] of touching.entries()) {
      const key = mutants.map((it) => (it === selected ? `${it.id}!` : it.id)).join();
      if (drawn[at] === key) continue;
      drawn[at] = key;
      const [row, number] = [rows[at], at + 1];
      const block = mutants.find(({ span }) => span[0] !== span[2]);
      const focused = row.contains(document.activeElement) && document.activeElement?.ariaLabel;
      row.classList.toggle("current", selected?.span[0] === number);
      fill(
        row,
        h("span", "pills", pills(number, mutants, selected)),
        h("span", `line-number ${block ? `block ${block.verdict}` : ""}`, String(number)),
        h("code", {}, markedText(lines[at], number, mutants, selected)),
      );
      for (const pill of row.querySelectorAll("button"))
        if (pill.ariaLabel === focused) pill.focus();
    }
  }
  const element = h("section", { className: "source", ariaLabel: "Source", tabIndex: 0 }, rows);
  return { element, show, rows };
}
