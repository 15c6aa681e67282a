// All that is known of one mutant.

const STEPS = ["Reached", "Infected", "Propagated", "Revealed"];

/** @param {string} title @param {(Child | Child[])[]} children */
function part(title, ...children) {
  return h("section", { ariaLabel: title }, h("h3", {}, title), ...children);
}

/** @param {string} label @param {string} text */
function copyButton(label, text) {
  const button = h("button", { type: "button", ariaLive: "polite" }, label);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // A page that is served without TLS has no clipboard.
      prompt("Copy this:", text);
    }
  };
  return button;
}

/** @param {string} word yes, no or unknown */
function answer(word) {
  return h("i", { className: `sign ${word}`, role: "img", ariaLabel: word, title: word });
}

/** @param {Study} study */
function track({ progress }) {
  const words = progress.map((it) => (it === null ? "unknown" : it ? "yes" : "no"));
  return h(
    "ol",
    "track",
    words.map((word, at) => h("li", word, answer(word), STEPS[at])),
  );
}

/** @param {Mutant} mutant @param {FileData["tests"]} names */
function testParts({ killers, study }, names) {
  const name = (/** @type {number} */ at) => h("span", { title: names[at].full }, names[at].short);
  const list = (/** @type {number[]} */ tests) => {
    const items = h("ul", "tests");
    return [items, inBatches(items, tests, (at) => h("li", {}, name(at)))];
  };
  const killedBy = killers.length > 0 && part("Killed by", list(killers));
  if (!study || !(study.observed.length || study.reached_by.length)) return [killedBy];

  const heads = STEPS.map((it) => h("th", { scope: "col" }, h("abbr", { title: it }, it[0])));
  const rows = study.observed.map(([test, cells]) => {
    const answers = ["yes", ...cells].map((it) => h("td", {}, answer(it)));
    return h("tr", {}, h("th", { scope: "row" }, name(test)), answers);
  });
  const head = h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Test"), heads));
  const tests = rows.length
    ? h("table", "tests", head, h("tbody", {}, rows))
    : list(study.reached_by);
  const more =
    study.more_tests > 0 && h("p", "aside", `And ${counted(study.more_tests, "more test")}.`);
  return [killedBy, part("Reached by", tests, more)];
}

/** @param {Study} study */
function specificationPart({ specification, caveat }) {
  const terms = specification.flatMap(([name, text]) => [
    h("dt", {}, name),
    h("dd", {}, sentence(text)),
  ]);
  return (
    terms.length > 0 && part("Specification", h("dl", {}, terms), caveat && h("p", "aside", caveat))
  );
}

/** @param {Study} study */
function suggestionPart({ suggestion, no_test_because, specification }) {
  const title = "Suggested test";
  if (no_test_because)
    return part(title, h("p", {}, `It got no test, because ${no_test_because}.`));
  if (!suggestion) {
    const next = specification.length
      ? ["", "peaberry suggest", " looks for a test that kills it."]
      : [
          "",
          "peaberry explain",
          " says why it survives, and ",
          "peaberry suggest",
          " looks for a test that kills it.",
        ];
    return h("p", "aside", sentence(next));
  }
  const { test, file, code } = suggestion;
  return part(
    title,
    code && copyButton("Copy test", code.map(textOfLine).join("\n")),
    code &&
      h(
        "pre",
        {},
        code.flatMap((line) => [...coloured(line), "\n"]),
      ),
    h(
      "p",
      "aside",
      sentence([
        "",
        test,
        " in ",
        file,
        " kills it. It records what the code does today: confirm that this is right.",
      ]),
    ),
  );
}

/** @param {Mutant} mutant @param {FileData} data */
function details(mutant, data) {
  const { id, method, description, finding, operators, study, verdict } = mutant;
  const summaries = new Map(contents.operators);
  const tags = operators.map((it) =>
    h("span", { className: "tag", title: summaries.get(it)?.replaceAll("`", "") ?? "" }, it),
  );
  const link = new URL(address({ mutant: id }), location.href).href;
  return [
    h("h2", {}, sentence(description)),
    h("p", "aside", `${method}, line ${mutant.span[0]} `, tags),
    diff(mutant, data.lines),
    study && track(study),
    h("p", "finding", sentence(finding)),
    study?.advice && h("p", "advice", sentence(study.advice)),
    study && verdict === "survived" && suggestionPart(study),
    study && specificationPart(study),
    ...testParts(mutant, data.tests),
    h("p", "identity", h("code", {}, id), copyButton("Copy link", link)),
  ];
}
