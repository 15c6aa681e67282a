// The data that `overview.rs` and `file.rs` write, and the shapes that the scripts share.

type Verdict = "killed" | "timeout" | "survived" | "equivalent" | "ignored" | "error";
/** Words and code by turns, starting with words. */
type Sentence = string[];
type Line = [style: string, text: string][];
type Child = Node | string | false | null | undefined;

interface Tally {
  score: number | null;
  percent: string;
  detected: number;
  survived: number;
  unscored: number;
}

interface FileRow extends Tally {
  name: string;
  module: string;
  address: string;
}

interface Contents {
  files: FileRow[];
  modules: [name: string, tally: Tally][];
  index: string;
  verdicts: [name: Verdict, label: string][];
  stages: [name: string, label: string][];
  operators: [name: string, summary: string][];
}

/** What the filters look at. */
interface Brief {
  id: string;
  verdict: Verdict;
  stage: string | null;
  operators: string[];
  method: string;
  description: Sentence;
}

interface Listed extends Brief {
  file: FileRow;
  line: number;
}

type IndexRow = [
  id: string,
  file: number,
  line: number,
  verdict: Verdict,
  stage: string | null,
  operators: string[],
  method: string,
  description: Sentence,
];

interface Mutant extends Brief {
  span: [line: number, column: number, endLine: number, endColumn: number];
  replacement: string;
  finding: Sentence;
  killers: number[];
  study?: Study;
}

interface Study {
  progress: (boolean | null)[];
  reached_by: number[];
  observed: [test: number, cells: string[]][];
  more_tests: number;
  specification: [name: string, text: Sentence][];
  caveat: string | null;
  advice: Sentence | null;
  suggestion: { test: string; file: string; code: Line[] | null } | null;
  no_test_because: string | null;
}

interface FileData {
  lines: Line[];
  tests: { short: string; full: string }[];
  mutants: Mutant[];
}

interface View {
  element: HTMLElement;
  /** Follows the address. */
  update(): void;
  /** Moves to the next or previous mutant. Views without it move through their rows. */
  step?(by: number, survivorsOnly: boolean): void;
}

interface HTMLScriptElement {
  payload?: unknown;
}
