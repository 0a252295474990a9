use super::{EvalResult, Evaluator, ill_typed, lists};
use crate::language::expr::{Comprehension, Macro, Value};

impl<'a> Evaluator<'a> {
    pub(super) fn comprehension(&mut self, each: &'a Comprehension) -> EvalResult {
        let range = self.range(each)?;
        let items = range.as_list().ok_or_else(|| ill_typed(&each.range))?;
        let mut kept = Vec::new();
        for item in items {
            self.locals.push((&each.variable, item.clone()));
            let answer = self.visit(each, item, &mut kept);
            self.locals.pop();
            if let Some(answer) = answer? {
                return Ok(answer.into());
            }
        }
        Ok(match each.kind {
            Macro::All => true.into(),
            Macro::Exists => false.into(),
            Macro::ExistsOne => (kept.len() == 1).into(),
            Macro::Map | Macro::Filter => kept.into(),
            Macro::SortBy => lists::sorted(items, &kept, self.budget)?,
        })
    }

    /// A map is walked by its keys.
    fn range(&mut self, each: &'a Comprehension) -> EvalResult {
        let range = self.eval(&each.range)?;
        let Some(entries) = range.as_map() else { return Ok(range) };
        lists::strings(entries.keys().map(String::as_str), self.budget)
    }

    /// Gives the answer if this item settles it.
    fn visit(
        &mut self,
        each: &'a Comprehension,
        item: &Value,
        kept: &mut Vec<Value>,
    ) -> EvalResult<Option<bool>> {
        if let Some(filter) = &each.filter
            && !self.test(filter)?
        {
            return Ok(None);
        }
        match each.kind {
            Macro::Map | Macro::SortBy => kept.push(self.element(&each.body)?),
            Macro::Filter | Macro::ExistsOne => {
                kept.extend(self.test(&each.body)?.then(|| item.clone()))
            }
            Macro::All => return Ok((!self.test(&each.body)?).then_some(false)),
            Macro::Exists => return Ok(self.test(&each.body)?.then_some(true)),
        }
        Ok(None)
    }
}
