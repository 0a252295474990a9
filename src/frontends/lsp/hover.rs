//! What a name is: its type, and what its author or the language says of it.

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, TextDocumentPositionParams};

use super::index::{Index, Namespace, Symbol, covers};
use super::workspace::Workspace;
use crate::language::diagnostic::Span;
use crate::language::expr::{Scope, Type};
use crate::language::syntax::Node;
use crate::shared::text::one_line;

/// How many characters of one value or type are shown.
const MAX_SHOWN: usize = 400;

impl Workspace {
    pub fn hover(&self, params: &TextDocumentPositionParams) -> Option<Hover> {
        let (path, cursor) = self.documents.cursor(params)?;
        let indexes = self.main_root(&path)?.indexes(&self.texts().repaired());
        let at = || indexes.iter().filter_map(|index| Some((index, index.span_at(&path, cursor)?)));
        let named = at().find_map(|(index, at)| Some((index, index.name_at(at)?)));
        let (index, (span, code, doc)) =
            named.or_else(|| at().find_map(|(index, at)| Some((index, index.word_at(at)?))))?;
        // No run of backticks in the code may end its block.
        let fence =
            "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
        let value = format!("{fence}\n{code}\n{fence}\n{}", inert(&doc.unwrap_or_default()));
        let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
        Some(Hover { contents, range: Some(self.documents.range(&path, index.place(span).range)) })
    }
}

/// A `doc` may mark code, but it loads no image and holds no HTML.
fn inert(doc: &str) -> String {
    let is_paired = doc.matches('`').count().is_multiple_of(2)
        && !doc.contains("``")
        && !doc.contains(['\\', '\n']);
    let escaped = |(index, part): (usize, &str)| match is_paired && index % 2 == 1 {
        true => part.to_owned(),
        false => part.replace('\\', "\\\\").replace('<', "\\<").replace('[', "\\["),
    };
    Vec::from_iter(doc.split('`').enumerate().map(escaped)).join("`")
}

type Explained = (Span, String, Option<String>);

impl Index {
    fn name_at(&self, at: Span) -> Option<Explained> {
        let declared = self.symbols_at(at).find(|symbol| !symbol.declarations().is_empty());
        let typed = self.types.iter().rfind(|(name, _)| covers(name.span, at));
        let Some(symbol) = declared else {
            return typed.map(|(name, ty)| {
                (name.span, format!("{}: {ty}{}", name.value, members(ty)), None)
            });
        };
        let (mut code, doc) = self.describe(symbol);
        code.extend(self.type_of(symbol).map(|ty| members(&ty)));
        Some((*symbol.uses.keys().find(|span| covers(**span, at))?, code, doc))
    }

    /// A word of the language.
    fn word_at(&self, at: Span) -> Option<Explained> {
        let (span, code, doc) = self.words.iter().find(|(span, ..)| covers(*span, at))?;
        Some((*span, code.clone(), Some((*doc).to_owned())))
    }

    /// One line that says what it is, and its `doc`.
    pub fn describe(&self, symbol: &Symbol) -> (String, Option<String>) {
        let (node, name) = (symbol.declaration.as_ref(), &symbol.name);
        let mut line = format!("{} {name}", node.map_or("value", Node::kind));
        let table = self.workflow(symbol).and_then(|it| it.table(name));
        match (symbol.namespace, self.type_of(symbol), table) {
            (Namespace::Value, Some(ty), _) => line += &format!(": {ty}"),
            (Namespace::Table, _, Some(table)) => {
                let givens = table.givens.iter().map(|(name, ty)| format!("{name}: {ty}"));
                line += &format!("({}): {}", Vec::from_iter(givens).join(", "), table.gives);
            }
            _ => {}
        }
        let value = node.and_then(|node| node.prop("default").or(node.prop("value")));
        line.extend(value.map(|value| format!(" = {}", value.value)));
        (one_line(&line, MAX_SHOWN), node.and_then(Node::doc))
    }

    fn type_of(&self, symbol: &Symbol) -> Option<Type> {
        let noted = || self.types.iter().rfind(|(name, _)| symbol.uses.contains_key(&name.span));
        match symbol.namespace {
            Namespace::Value => {
                self.workflow(symbol)?.value(&symbol.name).or_else(|| Some(noted()?.1.clone()))
            }
            Namespace::Type => self.workflow(symbol)?.named_type(&symbol.name),
            _ => None,
        }
    }
}

/// What the name of a type hides, on lines of their own.
fn members(ty: &Type) -> String {
    match ty {
        Type::List(inner) | Type::Map(inner) | Type::Optional(inner) => members(inner),
        Type::Enum(it) if it.name.is_some() => {
            format!("\n    {}", one_line(&it.values.join(" | "), MAX_SHOWN))
        }
        Type::Record(it) if it.name.is_some() => {
            let field =
                |(name, ty)| format!("\n    {}", one_line(&format!("{name}: {ty}"), MAX_SHOWN));
            it.fields.iter().take(50).map(field).collect()
        }
        _ => String::new(),
    }
}
