use indexmap::IndexMap;

use super::{Lower, invalid_name, name_of};
use crate::language::diagnostic::{Alternatives, Code, Problem};
use crate::language::expr::{Type, Value, is_builtin, is_identifier};
use crate::language::spec::{Cell, Column, Row, Table};
use crate::language::syntax::Node;

const MAX_COLUMNS: usize = 32;

type Parser<T> = fn(&Type, &str) -> Result<T, String>;

impl Lower<'_, '_> {
    pub(super) fn tables(&mut self, nodes: &IndexMap<String, &Node>) {
        for (name, node) in nodes {
            if !is_identifier(name) || is_builtin(name) {
                let help = "use letters, digits and `_`, and not the name of a built-in function";
                self.report(invalid_name(&name_of(node), "table").help(help));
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
            self.report_missing(node, "a table needs a column that it `gives`");
        }
        let rows = node.children_named("row").filter(|_| fits);
        let rows = rows.map(|row| self.row(row, &givens, &gives)).collect();
        Table { name: name_of(node), givens, gives, rows }
    }

    fn column(&mut self, node: &Node) -> Column {
        let (name, mut ty) = (name_of(node), self.type_at(node, "type"));
        if name.value == "doc" || !is_identifier(&name.value) {
            let help = "use letters, digits and `_`; `doc` is a row's own key";
            self.report(invalid_name(&name, "column").help(help));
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
        let keys = || node.props_without_doc().map(|prop| &prop.key);
        let mut misspelt = false;
        for key in keys().filter(|key| !columns().any(|name| name == key.value)) {
            let message = format!("the table has no column `{}`", key.value);
            let known = Alternatives::new("key", &key.value, columns());
            self.report(Problem::new(Code::UnknownKey, key.span, message).suggest(known));
            misspelt = true;
        }
        let cell = |column| self.read_cell(node, column, parse_cell).unwrap_or(Cell::Any);
        let cells = givens.iter().map(cell).collect();
        let mut fields = Vec::new();
        for column in gives {
            let name = column.name.value.as_str();
            if !node.has(name) && !misspelt && !matches!(column.ty, Type::Optional(_)) {
                self.report_missing(node, format!("this row gives no `{name}`"));
            }
            fields.push((name, self.read_cell(node, column, Type::read).unwrap_or(Value::Null)));
        }
        let last = keys().next_back().map_or("", |key| &key.value);
        Row { span: node.span_through(last), cells, result: Value::record(fields) }
    }

    fn read_cell<T>(&mut self, row: &Node, column: &Column, parse: Parser<T>) -> Option<T> {
        let text = row.prop(&column.name.value)?;
        let parsed = parse(&column.ty, text.as_str());
        if let Err(reason) = &parsed
            && !matches!(column.ty, Type::Unknown)
        {
            let message = format!("the column `{}` holds a `{}`", column.name.value, column.ty);
            let problem = Problem::new(Code::TypeMismatch, text.span, message).help(reason);
            self.report(problem.offer(column.ty.alternatives_to(text.as_str())));
        }
        parsed.ok()
    }
}

fn parse_cell(ty: &Type, text: &str) -> Result<Cell, String> {
    let alternatives = text.split('|').map(str::trim);
    if matches!(ty, Type::Int) {
        let ranges = alternatives.map(range).collect::<Option<_>>();
        Ok(Cell::Within(ranges.ok_or("a cell is like `3`, `1|2`, `>=3`, `<3` or `1..2`")?))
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
