use std::collections::BTreeMap;

use super::node::{Block, Helper, Node, Operand, Place, Root};
use crate::language::expr::{Env, EvalError, Value};

const WIDEST_INDENT: usize = 200;

type Outcome<T = ()> = Result<T, EvalError>;

pub(super) fn render(nodes: &[Node], env: &dyn Env, escape: fn(&str) -> String) -> Outcome<String> {
    let mut renderer =
        Renderer { env, escape, values: BTreeMap::new(), frames: Vec::new(), out: String::new() };
    renderer.nodes(nodes)?;
    Ok(renderer.out)
}

struct Renderer<'a> {
    env: &'a dyn Env,
    escape: fn(&str) -> String,
    values: BTreeMap<&'a str, Value>,
    frames: Vec<Frame>,
    out: String,
}

struct Frame {
    item: Value,
    key: Value,
    index: usize,
    count: usize,
}

impl<'a> Renderer<'a> {
    fn nodes(&mut self, nodes: &'a [Node]) -> Outcome {
        let _descent = self.env.budget().descend(2)?;
        for node in nodes {
            match node {
                Node::Text(text) => self.write(text)?,
                Node::Print(operand) => {
                    let value = self.operand(operand)?;
                    self.write(&(self.escape)(&self.printed(&value)?))?;
                }
                Node::Block { kind, subject, body, otherwise } => {
                    let subject = self.operand(subject)?;
                    if !self.block(*kind, subject, body)? {
                        self.nodes(otherwise)?;
                    }
                }
                Node::Include { indent, body } => {
                    let start = self.out.len();
                    self.nodes(body)?;
                    let included = self.out.split_off(start);
                    self.write(&self.indented(&included, indent)?)?;
                }
            }
        }
        Ok(())
    }

    /// Says whether the body applied.
    fn block(&mut self, kind: Block, subject: Value, body: &'a [Node]) -> Outcome<bool> {
        let applies = match kind {
            Block::Unless => !is_truthy(&subject),
            _ => is_truthy(&subject),
        };
        match (kind, &subject) {
            _ if !applies => {}
            (Block::If | Block::Unless, _) => self.nodes(body)?,
            (Block::Each, Value::List(items)) => {
                for (index, item) in items.iter().cloned().enumerate() {
                    self.within(
                        Frame { item, key: index.into(), index, count: items.len() },
                        body,
                    )?;
                }
            }
            (Block::Each, Value::Map(entries)) => {
                for (index, (key, item)) in entries.iter().enumerate() {
                    let (item, key) = (item.clone(), key.as_str().into());
                    self.within(Frame { item, key, index, count: entries.len() }, body)?;
                }
            }
            _ => {
                self.within(Frame { item: subject, key: Value::Null, index: 0, count: 1 }, body)?
            }
        }
        Ok(applies)
    }

    fn within(&mut self, frame: Frame, body: &'a [Node]) -> Outcome {
        self.frames.push(frame);
        self.nodes(body)?;
        self.frames.pop();
        Ok(())
    }

    fn operand(&mut self, operand: &'a Operand) -> Outcome<Value> {
        let _descent = self.env.budget().descend(1)?;
        match operand {
            Operand::Literal(value) => Ok(value.clone()),
            Operand::Place(place) => self.place(place),
            Operand::Helper(helper @ (Helper::And | Helper::Or), operands) => {
                let settles = *helper == Helper::Or;
                for operand in operands {
                    if is_truthy(&self.operand(operand)?) == settles {
                        return Ok(settles.into());
                    }
                }
                Ok((!settles).into())
            }
            Operand::Helper(helper, operands) => {
                let values: Outcome<Vec<_>> =
                    operands.iter().map(|each| self.operand(each)).collect();
                self.helper(*helper, &values?)
            }
        }
    }

    fn place(&mut self, place: &'a Place) -> Outcome<Value> {
        let frame = |at: &usize| self.frames.get(*at).ok_or_else(unchecked);
        let root = match &place.root {
            Root::Value(name) => match self.values.get(name.as_str()) {
                Some(value) => value.clone(),
                None => self.values.entry(name).or_insert(self.env.value(name)?).clone(),
            },
            Root::Item(at) => frame(at)?.item.clone(),
            Root::Key(at) => frame(at)?.key.clone(),
            Root::Index(at) => frame(at)?.index.into(),
            Root::First(at) => (frame(at)?.index == 0).into(),
            Root::Last(at) => (frame(at)?.index + 1 == frame(at)?.count).into(),
        };
        let found = place.steps.iter().try_fold(&root, |value, step| match value {
            Value::List(items) => items.get(step.parse::<usize>().ok()?),
            other => other.field(step),
        });
        Ok(found.cloned().unwrap_or_default())
    }

    fn helper(&self, helper: Helper, values: &[Value]) -> Outcome<Value> {
        let budget = self.env.budget();
        if !matches!((helper, values), (Helper::Not, _) | (Helper::Len, [Value::List(_)])) {
            values.iter().try_for_each(|value| budget.weigh(value))?;
        }
        let order = |a: &Value, b| a.order(b).ok_or_else(unchecked);
        Ok(match (helper, values) {
            (Helper::Eq, [a, b]) => (a == b).into(),
            (Helper::Ne, [a, b]) => (a != b).into(),
            (Helper::Gt, [a, b]) => order(a, b)?.is_gt().into(),
            (Helper::Gte, [a, b]) => order(a, b)?.is_ge().into(),
            (Helper::Lt, [a, b]) => order(a, b)?.is_lt().into(),
            (Helper::Lte, [a, b]) => order(a, b)?.is_le().into(),
            (Helper::Not, [value]) => (!is_truthy(value)).into(),
            (Helper::Len, [Value::String(text)]) => text.chars().count().into(),
            (Helper::Len, [Value::Map(entries)]) => entries.len().into(),
            (Helper::Len, [list]) => list.as_list().unwrap_or_default().len().into(),
            (Helper::Json, [value]) => {
                serde_json::to_string_pretty(value).map_err(|_| unchecked())?.into()
            }
            (Helper::Join, [list, Value::String(separator)]) => {
                let items = list.as_list().unwrap_or_default();
                budget.bytes(separator.len().saturating_mul(items.len()))?;
                let items: Outcome<Vec<_>> = items.iter().map(|item| self.printed(item)).collect();
                items?.join(separator).into()
            }
            (Helper::Fence, [text, language @ ..]) => fenced(
                &self.printed(text)?,
                language.first().and_then(Value::as_str).unwrap_or_default(),
            )
            .into(),
            (Helper::Indent, [text, width]) => {
                let columns = width.as_int().and_then(|width| usize::try_from(width).ok());
                let columns =
                    columns.filter(|columns| *columns <= WIDEST_INDENT).ok_or_else(|| {
                        EvalError::new(format!(
                            "`indent` takes 0 to {WIDEST_INDENT} columns, not {width}"
                        ))
                    })?;
                self.indented(&self.printed(text)?, &" ".repeat(columns))?.into()
            }
            _ => return Err(unchecked()),
        })
    }

    fn printed(&self, value: &Value) -> Outcome<String> {
        self.env.budget().weigh(value)?;
        Ok(if value.is_null() { String::new() } else { value.to_string() })
    }

    /// Empty lines stay empty.
    fn indented(&self, text: &str, indent: &str) -> Outcome<String> {
        let mut out = String::new();
        for line in text.split_inclusive('\n') {
            self.env.budget().bytes(indent.len() + 16)?;
            out.extend([
                if line.trim_end_matches(['\r', '\n']).is_empty() { "" } else { indent },
                line,
            ]);
        }
        Ok(out)
    }

    fn write(&mut self, text: &str) -> Outcome {
        self.env.budget().steps(1)?;
        self.env.budget().bytes(text.len())?;
        self.out += text;
        Ok(())
    }
}

fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(holds) => *holds,
        Value::Int(_) | Value::Double(_) => value.as_int() != Some(0),
        Value::String(text) => !text.is_empty(),
        Value::List(items) => !items.is_empty(),
        Value::Map(entries) => !entries.is_empty(),
    }
}

/// A Markdown code block that nothing in `text` or `language` can close.
fn fenced(text: &str, language: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let language = language.split(['`', '\r', '\n']).next().unwrap_or_default();
    let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    format!("{fence}{language}\n{text}{newline}{fence}")
}

fn unchecked() -> EvalError {
    EvalError::new("the template has a mistake in it, or a value does not have its declared type")
}
