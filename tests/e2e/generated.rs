//! Random Java code over all primitive types, with their boundary values.

use fastrand::Rng;

const NUMBERS: [&str; 7] = ["byte", "short", "char", "int", "long", "float", "double"];
const INTEGERS: usize = 5;

const INTS: [&str; 12] = [
    "0",
    "1",
    "-1",
    "2",
    "7",
    "31",
    "32",
    "-129",
    "255",
    "65536",
    "Integer.MAX_VALUE",
    "Integer.MIN_VALUE",
];
const LONGS: [&str; 7] =
    ["0L", "-1L", "63L", "4294967296L", "9007199254740993L", "Long.MAX_VALUE", "Long.MIN_VALUE"];
const DOUBLES: [&str; 10] = [
    "0.0",
    "-0.0",
    "0.5",
    "-2.5",
    "4.0",
    "3e9",
    "-1e19",
    "Double.NaN",
    "Double.MIN_VALUE",
    "Double.POSITIVE_INFINITY",
];

pub const PARAMETERS: &str = "byte b, short s, char c, int i, long l, boolean z, String text";

pub struct Method {
    /// It leaves its result in `r`.
    pub body: String,

    pub arguments: [String; 7],
    /// False if it has a loop or a search of a string, which only a search for inputs follows exactly.
    pub is_provable: bool,
}

struct Generator {
    rng: Rng,
    is_provable: bool,
}

pub fn method(seed: u64) -> Method {
    let mut it = Generator { rng: Rng::with_seed(seed), is_provable: true };
    let result = NUMBERS[3 + seed as usize % 4];
    let statements: String = (0..3).map(|_| it.statement()).collect();
    let value = it.number(result, 2);
    let body = format!(
        "{result} r; double d = {}; float f = (float) {}; int[] one = {{i, 2}}, two = z ? one : new int[2]; Check.total = 3;
try {{ {statements} r = ({result}) ({value} + (one[0] ^ two[1] ^ Check.total ^ b ^ s ^ c ^ i ^ l)); }}
catch (ArithmeticException e) {{ r = 101; }} catch (IndexOutOfBoundsException | NullPointerException e) {{ r = 102; }}",
        it.pick(&DOUBLES),
        it.pick(&DOUBLES),
    );
    let [b, s, c] = ["byte", "short", "char"].map(|ty| format!("({ty}) {}", it.pick(&INTS)));
    let rest = [
        it.pick(&INTS),
        it.pick(&LONGS),
        it.pick(&["true", "false"]),
        it.pick(&["\"\"", "\"ab\"", "\"b-a-b\""]),
    ];
    let [i, l, z, text] = rest.map(str::to_owned);
    Method { body, arguments: [b, s, c, i, l, z, text], is_provable: it.is_provable }
}

impl Generator {
    fn pick(&mut self, among: &[&'static str]) -> &'static str {
        among[self.rng.usize(..among.len())]
    }

    fn any_number(&mut self, types: usize, depth: usize) -> String {
        let ty = self.pick(&NUMBERS[..types]);
        self.number(ty, depth)
    }

    fn number(&mut self, ty: &str, depth: usize) -> String {
        let (all, below) = (NUMBERS.len(), depth.saturating_sub(1));
        let code = match self.rng.u8(..if depth == 0 { 5 } else { 17 }) {
            0 | 1 => self.pick(&["b", "s", "c", "i", "l", "d", "f"]).into(),
            2 => self.pick(&INTS).into(),
            3 => self.pick(&LONGS).into(),
            4 => self.pick(&DOUBLES).into(),
            5 | 6 => format!(
                "{} {} {}",
                self.any_number(all, below),
                self.pick(&["+", "-", "*", "/", "%"]),
                self.any_number(all, below)
            ),
            7..=9 => format!(
                "{} {} {}",
                self.any_number(INTEGERS, below),
                self.pick(&["%", "<<", ">>", ">>>", "&", "|", "^"]),
                self.any_number(INTEGERS, below)
            ),
            10 => format!("{}{}", self.pick(&["-", "~"]), self.any_number(INTEGERS, below)),
            11 => format!(
                "{} ? {} : {}",
                self.condition(below),
                self.any_number(all, below),
                self.any_number(all, below)
            ),
            12 => format!(
                "Math.{}({}, {})",
                self.pick(&["min", "max"]),
                self.any_number(all, below),
                self.any_number(all, below)
            ),
            13 => format!(
                "Math.{}({})",
                self.pick(&["abs", "floor", "ceil", "rint", "sqrt"]),
                self.any_number(all, below)
            ),
            14 => format!(
                "Math.{}({}, {})",
                self.pick(&["floorMod", "floorDiv"]),
                self.number("int", below),
                self.number("int", below)
            ),
            15 => self
                .pick(&[
                    "i++",
                    "--b",
                    "c--",
                    "one[i & 3]",
                    "(int) (Integer) (z ? null : (Integer) i)",
                    "Check.twice(s)",
                    "text.length()",
                    "text.charAt(1)",
                ])
                .into(),
            _ => {
                self.is_provable = false;
                self.pick(&[
                    "text.indexOf('b')",
                    "text.lastIndexOf(\"b\")",
                    "text.indexOf('-', i)",
                    "(text + c).substring(1).charAt(0)",
                ])
                .into()
            }
        };
        format!("(({ty}) ({code}))")
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.rng.u8(..if depth == 0 { 4 } else { 6 }) {
            0 => self
                .pick(&[
                    "z",
                    "!z",
                    "one == two",
                    "text.startsWith(\"b\")",
                    "text.endsWith(\"ab\")",
                    "text.isEmpty()",
                ])
                .into(),
            1..=3 => format!(
                "({} {} {})",
                self.any_number(NUMBERS.len(), depth),
                self.pick(&["<", "<=", ">", ">=", "==", "!="]),
                self.any_number(NUMBERS.len(), 0)
            ),
            _ => format!(
                "(({}) {} ({}))",
                self.condition(depth - 1),
                self.pick(&["&&", "||", "^", "&"]),
                self.condition(depth - 1)
            ),
        }
    }

    fn assignment(&mut self) -> String {
        let target =
            self.pick(&["b", "s", "c", "i", "l", "one[0]", "two[0]", "two[1]", "Check.total"]);
        let (op, types) = if self.rng.bool() {
            (self.pick(&["+", "-", "*", "/"]), NUMBERS.len())
        } else {
            (self.pick(&["%", "<<", ">>", ">>>", "^"]), INTEGERS)
        };
        format!("{target} {op}= {};", self.any_number(types, 1))
    }

    fn statement(&mut self) -> String {
        match self.rng.u8(..9) {
            0 | 1 => format!(
                "if ({}) {{ {} }} else {{ {} }}",
                self.condition(1),
                self.assignment(),
                self.assignment()
            ),
            2 => format!(
                "switch (i) {{ case 0: case -1: {} case 1: {} break; default: {} }}",
                self.assignment(),
                self.assignment(),
                self.assignment()
            ),
            3 => format!("try {{ {} }} finally {{ {} }}", self.assignment(), self.assignment()),
            4 => {
                self.is_provable = false;
                format!(
                    "for (int n : one) {{ if ({}) {}; i += n; }}",
                    self.condition(0),
                    self.pick(&["break", "continue"])
                )
            }
            _ => self.assignment(),
        }
    }
}
