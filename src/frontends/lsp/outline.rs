//! What needs only the one file: its outline, and its standard layout.

use std::path::Path;

use lsp_types::{DocumentSymbol, Position, Range, SymbolKind, TextEdit, Uri};

use super::documents::path_of;
use super::position::{position, range};
use super::repair::repair;
use super::workspace::Workspace;
use crate::authoring::format::format;
use crate::frontends::discovery::FileKind;
use crate::language::diagnostic::{FileId, Source, Span, Text};
use crate::language::syntax::{self, Language, Node, Shape};
use crate::shared::text::{normalize, one_line};

impl Workspace {
    pub fn outline(&self, uri: &Uri) -> Option<Vec<DocumentSymbol>> {
        let path = path_of(uri)?;
        let (language, grammar) = self.syntax_of(&path)?;
        let source =
            Source::new("", &repair(&path, &normalize(&self.documents.0.get(&path)?.text)));
        let tree =
            syntax::parse(language, FileId::default(), &source.text, grammar, &mut Vec::new())?;
        Some(symbols(&tree, &|span| self.documents.range(&path, range(&source, span))))
    }

    pub fn formatted(&self, uri: &Uri) -> Option<Vec<TextEdit>> {
        let path = path_of(uri)?;
        let (Language::Kdl, grammar) = self.syntax_of(&path)? else { return None };
        let old = &self.documents.0.get(&path)?.text;
        let new = format("", old, grammar).ok()?;
        let whole = Range::new(Position::default(), position(&Source::new("", old), old.len()));
        Some(Vec::from_iter((new != *old).then(|| TextEdit::new(whole, new))))
    }

    fn syntax_of(&self, path: &Path) -> Option<(Language, &'static Shape)> {
        let root = self.main_root(path)?;
        let kind = if root.path == path { root.kind } else { FileKind::Part };
        Some((Language::of(&path.to_string_lossy())?, kind.grammar()))
    }
}

fn symbols(parent: &Node, range: &impl Fn(Span) -> Range) -> Vec<DocumentSymbol> {
    let shown = parent.children.iter().filter(|node| node.kind() != "row");
    #[expect(deprecated, reason = "the field must be given, though only as `None`")]
    let symbol = |node: &Node| {
        let words = one_line(&Vec::from_iter(node.args.iter().map(Text::as_str)).join(" "), 60);
        let kind = kind(node.kind());
        let (name, detail) = match words.is_empty() || kind == SymbolKind::METHOD {
            true => (format!("{} {words}", node.kind()).trim_end().to_owned(), None),
            false => (words, Some(node.kind().to_owned())),
        };
        DocumentSymbol {
            name,
            detail,
            kind,
            tags: None,
            deprecated: None,
            range: range(extent(node)),
            selection_range: range(node.arg().map_or(node.name.span, |arg| arg.span)),
            children: Some(symbols(node, range)),
        }
    };
    shown.map(symbol).collect()
}

fn extent(node: &Node) -> Span {
    let values = node.args.iter().chain(node.props.iter().map(|prop| &prop.value));
    values
        .map(|text| text.span)
        .chain(node.children.iter().map(extent))
        .fold(node.name.span, Span::to)
}

fn kind(node: &str) -> SymbolKind {
    match node {
        "workflow" => SymbolKind::MODULE,
        "group" => SymbolKind::NAMESPACE,
        "state" | "pattern" | "command" | "scenario" | "fragment" => SymbolKind::FUNCTION,
        "role" => SymbolKind::CLASS,
        "input" | "var" => SymbolKind::VARIABLE,
        "let" => SymbolKind::CONSTANT,
        "enum" => SymbolKind::ENUM,
        "type" | "table" => SymbolKind::STRUCT,
        "require" | "check" => SymbolKind::BOOLEAN,
        _ => SymbolKind::METHOD,
    }
}
