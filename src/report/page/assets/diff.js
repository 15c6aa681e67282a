// A mutant as the lines before and after its edit.

/** @param {Line | undefined} line */
function textOfLine(line) {
  return (line ?? []).map(([, text]) => text).join("");
}

/** @param {string} line */
function indentOf(line) {
  return line.length - line.trimStart().length;
}

/**
 * How many items two lists share at their start, and how many more at their end.
 * @param {string[]} a
 * @param {string[]} b
 */
function sharedEnds(a, b) {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [head, tail];
}

/** Words, operators and other single characters. @param {string} text */
function wordsOf(text) {
  return text.match(/[\p{L}\p{N}_$]+|[-+*/%<>=!&|^]+|./gsu) ?? [];
}

/**
 * One side of the diff, a line at a time.
 * @param {"del" | "ins"} side
 * @param {string[]} parts the text before what differs, that itself, and the text after it
 * @param {number} indent the white space to leave out
 */
function diffSide(side, parts, indent) {
  const text = parts.join("");
  const [from, to] = [parts[0].length, parts[0].length + parts[1].length];
  let next = 0;
  return text.split("\n").map((line) => {
    const [start, end] = [next + indent, next + line.length];
    next = end + 1;
    const before = text.slice(start, Math.min(end, from));
    const changed = text.slice(Math.max(start, from), Math.min(end, to));
    const after = text.slice(Math.max(start, to), end);
    return h(side, {}, before, changed && h("mark", {}, changed), after);
  });
}

/** @param {Mutant} mutant @param {Line[]} lines */
function diff({ span: [line, column, endLine, endColumn], replacement }, lines) {
  const text = lines
    .slice(line - 1, endLine)
    .map(textOfLine)
    .join("\n");
  const [start, end] = [
    text.slice(0, column - 1),
    textOfLine(lines[endLine - 1]).slice(endColumn - 1),
  ];
  const sides = [text.slice(start.length, text.length - end.length), replacement].map(wordsOf);
  const [head, tail] = sharedEnds(sides[0], sides[1]);
  const [before, after] = sides.map((words) => [
    start + words.slice(0, head).join(""),
    words.slice(head, words.length - tail).join(""),
    words.slice(words.length - tail).join("") + end,
  ]);
  const [old, fresh] = [before, after].map((it) => it.join("").split("\n"));
  const [above, below] = sharedEnds(old, fresh);
  const indent = [...old, ...fresh]
    .filter((it) => it.trim())
    .reduce((least, it) => Math.min(least, indentOf(it)), Infinity);
  const rows = [diffSide("del", before, indent), diffSide("ins", after, indent)]
    .flatMap((side) => side.slice(above, side.length - below))
    .filter((row) => row.textContent.trim());
  return h("div", { className: "diff", role: "group", ariaLabel: "Diff" }, rows);
}
