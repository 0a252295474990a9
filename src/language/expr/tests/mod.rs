mod against_cel;
mod checking;
mod evaluation;
mod limits;
mod properties;
mod schemas;
mod templates;
mod types;

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::json;

use super::*;
use crate::language::diagnostic::{Code, FileId, Problem, Text};

/// A scope and an environment in one.
#[derive(Default)]
struct World {
    values: BTreeMap<String, (Type, Value)>,
    lets: BTreeMap<String, Expr>,
    asked: RefCell<Vec<String>>,
    budget: Budget,
}

/// A problem's code, the text under its span, and its message with its help.
type Mistake = (Code, String, String);

fn text(source: &str) -> Text {
    Text::whole(FileId(0), source)
}

fn severity() -> Type {
    Type::enumeration(Some("severity"), ["note", "required", "blocker"].map(String::from).into())
}

fn parse_type(source: &str, problems: &mut Vec<Problem>) -> Type {
    let named = |name: &str| (name == "severity").then(severity);
    Type::parse(&text(source), &named, &["severity".to_owned()], problems)
}

fn ty(source: &str) -> Type {
    let mut problems = Vec::new();
    let ty = parse_type(source, &mut problems);
    assert_eq!(problems, []);
    ty
}

fn mistake(source: &str, problem: Problem) -> Mistake {
    let words = format!("{}; {}", problem.message, problem.help.unwrap_or_default());
    (problem.code, source[problem.span.start..problem.span.end].to_owned(), words)
}

#[track_caller]
fn assert_only(found: &[Mistake], code: Code, at: &str, words: &str) {
    let matches = matches!(found, [(c, a, w)] if *c == code && a == at && w.contains(words));
    assert!(matches, "wanted {code} at `{at}` saying `{words}`, got {found:#?}");
}

impl World {
    fn new() -> Self {
        let items = json!([
            {"title": "a", "level": "note"},
            {"title": "b", "level": "blocker", "line": 7},
        ]);
        World::default()
            .with("task", "string", json!("<a> & {{n}}"))
            .with("n", "int", json!(3))
            .with("ratio", "double", json!(3))
            .with("yes", "bool", json!(true))
            .with("level", "severity", json!("note"))
            .with("items", "list<{title: string, level: severity, line: int?}>", items)
            .with("empty", "list<string>", json!([]))
            .with("counts", "map<int>", json!({"b": 2, "a": 1}))
            .with("none", "{id: int}?", json!(null))
            .with("some", "{id: int}?", json!({"id": 5}))
    }

    fn with(mut self, name: &str, written: &str, value: impl Into<Value>) -> Self {
        self.values.insert(name.to_owned(), (ty(written), value.into()));
        self
    }

    fn define(&mut self, name: &str, source: &str) {
        self.lets.insert(name.to_owned(), self.compile(source));
    }

    #[track_caller]
    fn compile(&self, source: &str) -> Expr {
        let mut problems = Vec::new();
        let expr = Expr::compile(&text(source), None, self, &mut problems);
        assert_eq!(problems, [], "{source:.200}");
        expr
    }

    #[track_caller]
    fn eval(&self, source: &str) -> Result<Value, EvalError> {
        self.compile(source).eval(self)
    }

    fn mistakes(&self, source: &str, expected: Option<&str>) -> Vec<Mistake> {
        let mut problems = Vec::new();
        Expr::compile(&text(source), expected.map(ty).as_ref(), self, &mut problems);
        problems.into_iter().map(|problem| mistake(source, problem)).collect()
    }

    fn template(&self, source: &str, files: &[(&str, &str)]) -> (Template, Vec<Mistake>) {
        let mut problems = Vec::new();
        let mut include = |name: &crate::language::diagnostic::Spanned<String>,
                           _: &mut Vec<Problem>| {
            let at = files.iter().position(|(known, _)| *known == name.value)?;
            Some(Text::whole(FileId(at + 1), files[at].1))
        };
        let template = Template::compile(&text(source), self, &mut include, &mut problems);
        let file = |id: FileId| id.0.checked_sub(1).map_or(source, |at| files[at].1);
        (template, problems.into_iter().map(|p| mistake(file(p.span.file), p)).collect())
    }

    #[track_caller]
    fn render(&self, source: &str) -> String {
        let (template, mistakes) = self.template(source, &[]);
        assert_eq!(mistakes, [], "{source}");
        template.render(self).unwrap()
    }
}

impl Scope for World {
    fn value(&self, name: &str) -> Option<Type> {
        self.values.get(name).map(|(ty, _)| ty).or(self.lets.get(name).map(Expr::ty)).cloned()
    }

    fn value_names(&self) -> Vec<String> {
        self.values.keys().cloned().collect()
    }

    fn table(&self, name: &str) -> Option<Signature> {
        let givens = vec![("level".to_owned(), severity())];
        (name == "weigh").then(|| Signature { givens, gives: ty("{weight: int}") })
    }

    fn table_names(&self) -> Vec<String> {
        vec!["weigh".to_owned()]
    }

    fn named_type(&self, name: &str) -> Option<Type> {
        (name == "severity").then(severity)
    }

    fn type_names(&self) -> Vec<String> {
        vec!["severity".to_owned()]
    }
}

impl Env for World {
    fn value(&self, name: &str) -> Result<Value, EvalError> {
        self.asked.borrow_mut().push(name.to_owned());
        match self.lets.get(name) {
            Some(expr) => expr.eval(self),
            None => Ok(self.values[name].1.clone()),
        }
    }

    fn table(&self, _: &str, givens: &[Value]) -> Result<Value, EvalError> {
        Ok(Value::record([("weight", givens[0].to_string().len().into())]))
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }
}

#[test]
fn compiled_things_can_cross_threads() {
    fn shared<T: Send + Sync + Clone + 'static>(value: T) -> T {
        std::thread::spawn(move || value.clone()).join().unwrap()
    }
    let world = World::new();
    assert_eq!(shared(world.compile("n")).eval(&world), Ok(Value::Int(3)));
    assert_eq!(shared(world.template("{{n}}", &[]).0).render(&world).unwrap(), "3");
    assert_eq!(*shared(Schema::of_type(&Type::Int)).ty(), Type::Int);
}
