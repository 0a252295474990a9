use crate::language::diagnostic::{Span, Spanned};
use crate::language::expr::{Signature, Type, Value};

#[derive(Debug, Clone)]
pub(crate) struct Table {
    pub name: Spanned<String>,
    pub givens: Vec<Column>,
    pub gives: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone)]
pub(crate) struct Column {
    pub name: Spanned<String>,
    pub ty: Type,
}

#[derive(Debug, Clone)]
pub(crate) struct Row {
    pub span: Span,
    /// One for each given.
    pub cells: Vec<Cell>,
    /// A record with a field for each column that the table gives.
    pub result: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cell {
    Any,
    OneOf(Vec<Value>),
    /// Inclusive ranges of numbers.
    Within(Vec<(i64, i64)>),
}

impl Table {
    pub fn signature(&self) -> Signature {
        let givens = self.givens.iter().map(|it| (it.name.value.clone(), it.ty.clone())).collect();
        let gives = self.gives.iter().map(|it| (it.name.value.as_str(), it.ty.clone()));
        Signature { givens, gives: Type::record(gives) }
    }

    /// The index of the first row that matches.
    pub fn lookup(&self, givens: &[Value]) -> Option<usize> {
        let matches = |row: &Row| row.cells.iter().zip(givens).all(|(cell, it)| cell.matches(it));
        self.rows.iter().position(matches)
    }
}

impl Cell {
    pub fn alternatives(&self) -> usize {
        match self {
            Cell::Any => 0,
            Cell::OneOf(values) => values.len(),
            Cell::Within(ranges) => ranges.len(),
        }
    }

    pub fn matches(&self, value: &Value) -> bool {
        match self {
            Cell::Any => true,
            Cell::OneOf(values) => values.contains(value),
            Cell::Within(ranges) => value.as_int().is_some_and(|number| {
                ranges.iter().any(|(low, high)| (*low..=*high).contains(&number))
            }),
        }
    }
}

/// As a row would write it.
impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let range = |range: &(i64, i64)| match *range {
            (low, high) if low == high => low.to_string(),
            (low, i64::MAX) => format!(">={low}"),
            (i64::MIN, high) => format!("<={high}"),
            (low, high) => format!("{low}..{high}"),
        };
        let alternatives: Vec<String> = match self {
            Cell::Any => Vec::new(),
            Cell::OneOf(values) => values.iter().map(Value::to_string).collect(),
            Cell::Within(ranges) => ranges.iter().map(range).collect(),
        };
        f.write_str(&alternatives.join("|"))
    }
}
