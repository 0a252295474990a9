use indexmap::IndexMap;

use super::{Lower, name_of};
use crate::language::diagnostic::{Code, Problem, Text};
use crate::language::expr::{Type, Value, is_builtin, is_identifier};
use crate::language::spec::{Cell, Column, Row, Table};
use crate::language::syntax::Node;
use crate::shared::suggest::suggestion;

const MAX_COLUMNS: usize = 32;

impl Lower<'_, '_> {
    pub(super) fn tables(&mut self, nodes: &IndexMap<String, &Node>) {
        for (name, node) in nodes {
            if !is_identifier(name) || is_builtin(name) {
                let problem = Problem::new(
                    Code::InvalidValue,
                    name_of(node).span,
                    format!("`{name}` cannot name a table"),
                );
                self.report(
                    problem.help(
                        "use letters, digits and `_`, and not the name of a built-in function",
                    ),
                );
            }
            let table = self.table(node);
            self.names.tables.insert(name.clone(), table);
        }
    }

    fn table(&mut self, node: &Node) -> Table {
        let (mut givens, mut gives) = (Vec::new(), Vec::new());
        let declared = self.declarations(node, &["given", "gives"]);
        if let Some((_, extra)) = declared.get_index(MAX_COLUMNS) {
            let message = format!("this table has more than {MAX_COLUMNS} columns");
            self.report(Problem::new(Code::Limit, extra.span(), message));
        }
        let fits = declared.len() <= MAX_COLUMNS;
        for column in declared.into_values() {
            let columns = if column.kind() == "given" { &mut givens } else { &mut gives };
            columns.push(self.column(column));
        }
        if gives.is_empty() {
            self.report(Problem::new(
                Code::MissingKey,
                node.span(),
                "a table needs a column that it `gives`",
            ));
        }
        let rows = node
            .children_named("row")
            .filter(|_| fits)
            .map(|row| self.row(row, &givens, &gives))
            .collect();
        Table { name: name_of(node), givens, gives, rows }
    }

    fn column(&mut self, node: &Node) -> Column {
        let (name, mut ty) = (name_of(node), self.type_at(node, "type"));
        if name.value == "doc" || !is_identifier(&name.value) {
            let problem = Problem::new(
                Code::InvalidValue,
                name.span,
                format!("`{}` cannot name a column", name.value),
            );
            self.report(problem.help("use letters, digits and `_`; `doc` is a row's own key"));
        }
        let matchable = matches!(
            ty,
            Type::Bool | Type::Int | Type::String | Type::Path | Type::Enum(_) | Type::Unknown
        );
        if node.kind() == "given" && !matchable {
            let span = node.prop("type").map_or(name.span, |text| text.span);
            let message =
                format!("a given is a `bool`, an `int`, a `string` or an enum, not `{ty}`");
            self.report(Problem::new(Code::TypeMismatch, span, message));
            ty = Type::Unknown;
        }
        Column { name, ty }
    }

    fn row(&mut self, node: &Node, givens: &[Column], gives: &[Column]) -> Row {
        let columns = || givens.iter().chain(gives).map(|column| column.name.value.as_str());
        let mut misspelt = false;
        for prop in node
            .props
            .iter()
            .filter(|prop| prop.key.value != "doc" && !columns().any(|name| name == prop.key.value))
        {
            let problem = Problem::new(
                Code::UnknownKey,
                prop.key.span,
                format!("the table has no column `{}`", prop.key.value),
            );
            self.report(problem.help(suggestion(&prop.key.value, columns())));
            misspelt = true;
        }
        let cell = |lower: &mut Self, column: &Column| match node.prop(&column.name.value) {
            Some(text) => {
                lower.checked(text, column, cell(text.as_str(), &column.ty)).unwrap_or(Cell::Any)
            }
            None => Cell::Any,
        };
        let cells = givens.iter().map(|column| cell(self, column)).collect();
        let mut fields = Vec::new();
        for column in gives {
            let name = column.name.value.as_str();
            let value = node
                .prop(name)
                .and_then(|text| self.checked(text, column, column.ty.read(text.as_str())));
            if node.prop(name).is_none() && !misspelt && !matches!(column.ty, Type::Optional(_)) {
                self.report(Problem::new(
                    Code::MissingKey,
                    node.span(),
                    format!("this row gives no `{name}`"),
                ));
            }
            fields.push((name, value.unwrap_or(Value::Null)));
        }
        let last = node
            .props
            .iter()
            .rfind(|prop| prop.key.value != "doc")
            .map_or("", |prop| &prop.key.value);
        Row { span: node.span_through(last), cells, result: Value::record(fields) }
    }

    fn checked<T>(&mut self, text: &Text, column: &Column, read: Result<T, String>) -> Option<T> {
        let reason = match read {
            Ok(value) => return Some(value),
            Err(reason) => reason,
        };
        if !matches!(column.ty, Type::Unknown) {
            let message = format!("the column `{}` holds a `{}`", column.name.value, column.ty);
            self.report(Problem::new(Code::TypeMismatch, text.span, message).help(reason));
        }
        None
    }
}

fn cell(text: &str, ty: &Type) -> Result<Cell, String> {
    let alternatives = text.split('|').map(str::trim);
    if matches!(ty, Type::Int) {
        let hint = || "a cell is like `3`, `1|2`, `>=3`, `<3` or `1..2`".to_owned();
        alternatives
            .map(|text| range(text).ok_or_else(hint))
            .collect::<Result<_, _>>()
            .map(Cell::Within)
    } else {
        alternatives.map(|text| ty.read(text)).collect::<Result<_, _>>().map(Cell::OneOf)
    }
}

fn range(text: &str) -> Option<(i64, i64)> {
    let number = |text: &str| text.trim().parse::<i64>().ok();
    let (low, high) = if let Some(rest) = text.strip_prefix(">=") {
        (number(rest)?, i64::MAX)
    } else if let Some(rest) = text.strip_prefix("<=") {
        (i64::MIN, number(rest)?)
    } else if let Some(rest) = text.strip_prefix('>') {
        (number(rest)?.checked_add(1)?, i64::MAX)
    } else if let Some(rest) = text.strip_prefix('<') {
        (i64::MIN, number(rest)?.checked_sub(1)?)
    } else {
        let (low, high) = text.split_once("..").unwrap_or((text, text));
        (number(low)?, number(high)?)
    };
    (low <= high).then_some((low, high))
}
