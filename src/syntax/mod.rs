//! Java sources as javac understands them: spans, types, symbols, constants and scopes.

mod compiler;
mod context;
mod descriptor;
mod facts;
mod invocation;
mod kind;
mod literal;
mod scope;
mod source;
mod text;
mod tree;
mod types;

pub use compiler::{Compilers, Contents, Diagnostic, Input, Job};
pub use descriptor::outermost;
pub use kind::{BinaryOp, Kind, Precedence, Role};
pub use literal::{primitive_literal, simple_name, string_literal};
pub use scope::Variable;
pub use source::Source;
pub(crate) use source::line_starts;
pub(crate) use text::would_merge;
pub use text::{Piece, abridge, glue, on_one_line, pieces};
pub use tree::{Node, NodeId, Symbol, SymbolKind, Tree};
pub use types::{Constant, Primitive, Type};
