use crate::language::expr::Value;
use crate::language::expr::spelled::spelled;

#[derive(Debug, Clone)]
pub(super) enum Node {
    Text(String),
    Print(Operand),
    Block {
        kind: Block,
        subject: Operand,
        body: Vec<Node>,
        otherwise: Vec<Node>,
    },
    /// Every line of the included text gets `indent`.
    Include {
        indent: String,
        body: Vec<Node>,
    },
}

#[derive(Debug, Clone)]
pub(super) enum Operand {
    Literal(Value),
    Place(Place),
    Helper(Helper, Vec<Operand>),
}

/// A resolved path.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Place {
    pub root: Root,
    pub steps: Vec<String>,
}

/// The numbers count enclosing `#each` and `#with` blocks, from the outermost.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Root {
    Value(String),
    Item(usize),
    Index(usize),
    Key(usize),
    First(usize),
    Last(usize),
}

spelled! {
    Block { If "if", Unless "unless", Each "each", With "with", }
}

spelled! {
    Helper {
        Eq "eq", Ne "ne", Gt "gt", Gte "gte", Lt "lt", Lte "lte", And "and", Or "or", Not "not",
        Len "len", Json "json", Join "join", Fence "fence", Indent "indent",
    }
}
