use crate::language::diagnostic::{Span, Spanned, Text};

/// A node as KDL has it, whichever syntax it was written in. Every value is text, as typed: what
/// it means depends on where it stands.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Node {
    pub name: Spanned<String>,
    pub args: Vec<Text>,
    pub props: Vec<Prop>,
    pub children: Vec<Node>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Prop {
    pub key: Spanned<String>,
    pub value: Text,
}

impl Node {
    pub fn new(name: &str, span: Span) -> Self {
        Self { name: Spanned::new(name.to_owned(), span), ..Self::default() }
    }

    /// Gives it a key, unless it has that key already.
    pub fn set_default(&mut self, key: &str, value: Text) {
        if !self.has(key) {
            self.props.push(Prop { key: Spanned::new(key.to_owned(), value.span), value });
        }
    }

    pub fn inherit_keys<'a>(&mut self, props: impl Iterator<Item = &'a Prop>) {
        let absent: Vec<Prop> = props.filter(|prop| !self.has(&prop.key.value)).cloned().collect();
        self.props.extend(absent);
    }

    pub fn remove(&mut self, key: &str) -> Option<Prop> {
        Some(self.props.remove(self.props.iter().position(|prop| prop.key.value == key)?))
    }

    /// Visits this node and all those inside it, each before its children.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Node)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.walk_mut(visit));
    }

    /// About the bytes that it takes to write.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |node| {
            let values = node.args.iter().chain(node.props.iter().map(|prop| &prop.value));
            size += node.kind().len() + values.map(|text| 8 + text.value.len()).sum::<usize>();
        });
        size
    }

    pub fn kind(&self) -> &str {
        &self.name.value
    }

    pub fn arg(&self) -> Option<&Text> {
        self.args.first()
    }

    /// The first argument, or nothing if there is none.
    pub fn arg_str(&self) -> &str {
        self.arg().map_or("", Text::as_str)
    }

    pub fn prop(&self, key: &str) -> Option<&Text> {
        self.props.iter().find(|prop| prop.key.value == key).map(|prop| &prop.value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.prop(key).is_some()
    }

    pub fn props_without_doc(&self) -> impl DoubleEndedIterator<Item = &Prop> {
        self.props.iter().filter(|prop| prop.key.value != "doc")
    }

    pub fn flag(&self, key: &str) -> bool {
        self.prop(key).is_some_and(|text| text.as_str() == "true")
    }

    pub fn doc(&self) -> Option<String> {
        self.prop("doc").map(|text| text.value.clone())
    }

    pub fn children_named<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Node> {
        self.children.iter().filter(move |child| child.kind() == kind)
    }

    /// From the node's name to the end of one of its keys.
    pub fn span_through(&self, key: &str) -> Span {
        // A key that YAML merged in from an anchor stands somewhere else.
        let value = self.prop(key).filter(|value| value.span.start > self.name.span.start);
        value.map_or(self.span(), |value| self.span().to(value.span))
    }

    /// The node's name and first argument, which is what a message about the whole node points at.
    pub fn span(&self) -> Span {
        self.arg().map_or(self.name.span, |arg| self.name.span.to(arg.span))
    }
}
