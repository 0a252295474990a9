//! Sets of truth assignments, as reduced ordered binary decision diagrams.

use rustc_hash::{FxHashMap, FxHashSet};

/// Steps of work for all the proofs of one workflow.
const MAX_WORK: usize = 4_000_000;
/// Bits that one formula may depend on at once, which is how deep the operations recurse.
const MAX_DEPTH: usize = 1000;

/// A formula. Equal formulas are equal values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::language::check) struct Bdd(usize);

impl Bdd {
    pub const FALSE: Bdd = Bdd(0);
    pub const TRUE: Bdd = Bdd(1);

    pub fn is_possible(self) -> bool {
        self != Bdd::FALSE
    }

    fn is_constant(self) -> bool {
        self.0 < 2
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    bit: usize,
    low: Bdd,
    high: Bdd,
}

/// Once its work is used up, every answer is `FALSE` and means nothing: ask [`Bdds::is_exhausted`].
pub(in crate::language::check) struct Bdds {
    nodes: Vec<Node>,
    unique: FxHashMap<Node, Bdd>,
    choices: FxHashMap<[Bdd; 3], Bdd>,
    work: usize,
}

impl Default for Bdds {
    fn default() -> Self {
        let nodes = vec![Node { bit: usize::MAX, low: Bdd::FALSE, high: Bdd::FALSE }; 2];
        Self { nodes, unique: FxHashMap::default(), choices: FxHashMap::default(), work: 0 }
    }
}

impl Bdds {
    pub fn is_exhausted(&self) -> bool {
        self.work > MAX_WORK
    }

    /// Counts work, here or elsewhere, and says whether there was room for it.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        !self.is_exhausted()
    }

    pub fn give_up(&mut self) {
        self.work = usize::MAX;
    }

    pub fn bit(&mut self, bit: usize) -> Bdd {
        self.node(bit, Bdd::FALSE, Bdd::TRUE)
    }

    pub fn not(&mut self, a: Bdd) -> Bdd {
        self.choose(a, Bdd::FALSE, Bdd::TRUE)
    }

    pub fn and(&mut self, a: Bdd, b: Bdd) -> Bdd {
        self.choose(a, b, Bdd::FALSE)
    }

    pub fn or(&mut self, a: Bdd, b: Bdd) -> Bdd {
        self.choose(a, Bdd::TRUE, b)
    }

    pub fn without(&mut self, a: Bdd, b: Bdd) -> Bdd {
        self.choose(b, Bdd::FALSE, a)
    }

    /// `if test { then } else { otherwise }`.
    pub fn choose(&mut self, test: Bdd, then: Bdd, otherwise: Bdd) -> Bdd {
        self.choose_at([test, then, otherwise], 0)
    }

    fn choose_at(&mut self, parts: [Bdd; 3], depth: usize) -> Bdd {
        match parts {
            [Bdd::TRUE, result, _] | [Bdd::FALSE, _, result] | [result, Bdd::TRUE, Bdd::FALSE] => {
                return result;
            }
            [_, then, otherwise] if then == otherwise => return then,
            _ => {}
        }
        if let Some(known) = self.choices.get(&parts) {
            return *known;
        }
        if !self.descend(depth) {
            return Bdd::FALSE;
        }
        let nodes = parts.map(|part| (part, self.nodes[part.0]));
        let bit = nodes.iter().map(|(_, node)| node.bit).min().unwrap_or_default();
        let lows = nodes.map(|(part, node)| if node.bit == bit { node.low } else { part });
        let highs = nodes.map(|(part, node)| if node.bit == bit { node.high } else { part });
        let (low, high) = (self.choose_at(lows, depth + 1), self.choose_at(highs, depth + 1));
        let result = self.node(bit, low, high);
        self.choices.insert(parts, result);
        result
    }

    /// What `a` still says when the chosen bits may be anything.
    pub fn forget(&mut self, a: Bdd, chosen: &dyn Fn(usize) -> bool) -> Bdd {
        self.forget_at(a, chosen, &mut FxHashMap::default(), 0)
    }

    fn forget_at(
        &mut self,
        a: Bdd,
        chosen: &dyn Fn(usize) -> bool,
        done: &mut FxHashMap<Bdd, Bdd>,
        depth: usize,
    ) -> Bdd {
        if let Some(known) = a.is_constant().then_some(&a).or_else(|| done.get(&a)) {
            return *known;
        }
        if !self.descend(depth) {
            return Bdd::FALSE;
        }
        let Node { bit, low, high } = self.nodes[a.0];
        let low = self.forget_at(low, chosen, done, depth + 1);
        let high = self.forget_at(high, chosen, done, depth + 1);
        let result = if chosen(bit) {
            self.choose_at([low, Bdd::TRUE, high], depth)
        } else {
            self.node(bit, low, high)
        };
        done.insert(a, result);
        result
    }

    /// The bits that `a` depends on, in order.
    pub fn support(&mut self, a: Bdd) -> Vec<usize> {
        let (mut seen, mut pending, mut bits) = (FxHashSet::default(), vec![a], Vec::new());
        while let Some(next) = pending.pop() {
            if !next.is_constant() && seen.insert(next) && self.spend(1) {
                let node = self.nodes[next.0];
                bits.push(node.bit);
                pending.extend([node.low, node.high]);
            }
        }
        bits.sort_unstable();
        bits.dedup();
        bits
    }

    fn descend(&mut self, depth: usize) -> bool {
        if depth > MAX_DEPTH {
            self.give_up();
        }
        self.spend(1)
    }

    fn node(&mut self, bit: usize, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        let node = Node { bit, low, high };
        *self.unique.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Bdd(self.nodes.len() - 1)
        })
    }
}
