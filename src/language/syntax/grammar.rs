/// What one kind of node may hold. The same description serves KDL and YAML.
#[derive(Debug)]
pub(crate) struct Shape {
    pub name: &'static str,
    pub doc: &'static str,
    pub args: Args,
    pub keys: &'static [Key],
    /// Whether keys that are not listed are data, as the cells of a row are.
    pub open: bool,
    /// The key `K` for which `NAME=VALUE` is short for `NAME K=VALUE`, if there is one.
    pub short_key: Option<&'static str>,
    /// Further keys that depend on the first argument.
    pub operations: &'static [Operation],
    pub groups: &'static [Group],
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Args {
    /// What the first argument is, as in "needs a name".
    pub what: &'static str,
    pub min: usize,
    pub max: usize,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Key {
    pub name: &'static str,
    pub kind: KeyKind,
    pub required: bool,
    pub doc: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum KeyKind {
    Text,
    /// An expression of this type, or of any if that is empty.
    Expr(&'static str),
    Template,
    /// The name of a file that holds a template.
    TemplateFile,
    /// A template that gives a path in the work tree.
    Path,
    /// A template that gives a glob.
    Glob,
    /// A template that gives a duration.
    Duration,
    /// A number, or the name of an input that holds one.
    Count,
    /// Text, or in YAML a list or mapping, which is read as its JSON.
    Data,
    Flag,
    OneOf(&'static [&'static str]),
}

#[derive(Debug)]
pub(crate) struct Operation {
    pub name: &'static str,
    pub keys: &'static [Key],
}

/// Children of related kinds, and the key that holds them in YAML.
#[derive(Debug)]
pub(crate) struct Group {
    pub key: &'static str,
    pub layout: Layout,
    pub shapes: &'static [&'static Shape],
}

/// How YAML writes a group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// One node, whose keys stand among its parent's.
    Header,
    /// A mapping from each node's name to its body.
    Named,
    /// A list of mappings, in each of which one key names the kind of node.
    Tagged,
    /// A list of bodies.
    Bodies,
    /// A list of arguments, in which a mapping stands for keys.
    Arguments,
    /// The body of one node.
    Body,
}

impl Shape {
    pub const fn new(name: &'static str, doc: &'static str) -> Self {
        let (args, open, short_key) = (Args::NONE, false, None);
        Self { name, doc, args, keys: &[], open, short_key, operations: &[], groups: &[] }
    }

    pub const fn short_key(self, key: &'static str) -> Self {
        Self { short_key: Some(key), ..self }
    }

    pub const fn args(self, args: Args) -> Self {
        Self { args, ..self }
    }

    pub const fn keys(self, keys: &'static [Key]) -> Self {
        Self { keys, ..self }
    }

    pub const fn open(self) -> Self {
        Self { open: true, ..self }
    }

    pub const fn operations(self, operations: &'static [Operation]) -> Self {
        Self { operations, ..self }
    }

    pub const fn groups(self, groups: &'static [Group]) -> Self {
        Self { groups, ..self }
    }

    /// Its name and its description.
    pub fn entry(&self) -> (&'static str, &'static str) {
        (self.name, self.doc)
    }

    pub fn children(&self) -> impl Iterator<Item = &'static Shape> + use<> {
        self.groups.iter().flat_map(|group| group.shapes).copied()
    }

    pub fn child(&self, name: &str) -> Option<(&'static Group, &'static Shape)> {
        let find = |group: &Group| group.shapes.iter().copied().find(|shape| shape.name == name);
        self.groups.iter().find_map(|group| Some((group, find(group)?)))
    }

    pub fn key_kind(&self, name: &str) -> Option<KeyKind> {
        self.all_keys().find(|key| key.name == name).map(|key| key.kind)
    }

    /// The keys that some operation, or the shape itself, takes.
    pub fn all_keys(&self) -> impl Iterator<Item = &'static Key> + use<> {
        self.keys.iter().chain(self.operations.iter().flat_map(|operation| operation.keys))
    }
}

impl Args {
    pub const NONE: Args = Args { what: "", min: 0, max: 0 };

    pub const fn one(what: &'static str) -> Self {
        Self { what, min: 1, max: 1 }
    }

    pub const fn optional(what: &'static str) -> Self {
        Self { what, min: 0, max: 1 }
    }

    pub const fn at_least(min: usize, what: &'static str) -> Self {
        Self { what, min, max: usize::MAX }
    }
}

/// All but `required` make a key that may be left out.
impl Key {
    pub const fn optional(name: &'static str, kind: KeyKind, doc: &'static str) -> Self {
        Self { name, kind, required: false, doc }
    }

    pub const fn text(name: &'static str, doc: &'static str) -> Self {
        Self::optional(name, KeyKind::Text, doc)
    }

    pub const fn count(name: &'static str, doc: &'static str) -> Self {
        Self::optional(name, KeyKind::Count, doc)
    }

    pub const fn flag(name: &'static str, doc: &'static str) -> Self {
        Self::optional(name, KeyKind::Flag, doc)
    }

    pub const fn template(name: &'static str, doc: &'static str) -> Self {
        Self::optional(name, KeyKind::Template, doc)
    }

    pub const fn expr(name: &'static str, ty: &'static str, doc: &'static str) -> Self {
        Self::optional(name, KeyKind::Expr(ty), doc)
    }

    pub const fn required(name: &'static str, kind: KeyKind, doc: &'static str) -> Self {
        Self { name, kind, required: true, doc }
    }

    /// Its name and its description.
    pub fn entry(&self) -> (&'static str, &'static str) {
        (self.name, self.doc)
    }
}

impl Group {
    pub const fn new(key: &'static str, layout: Layout, shapes: &'static [&'static Shape]) -> Self {
        Self { key, layout, shapes }
    }

    /// Its key, and the description of what it holds if that is of one kind.
    pub fn entry(&self) -> (&'static str, &'static str) {
        (self.key, if let [only] = self.shapes { only.doc } else { "" })
    }
}
