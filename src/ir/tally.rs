//! A persistent multiset.

use std::hash::Hash;

/// How many there are of each thing. Clones share structure.
#[derive(Clone, Debug)]
pub struct Tally<T: Clone + Hash + Eq>(imbl::HashMap<T, usize>);

impl<T: Clone + Hash + Eq> Default for Tally<T> {
    fn default() -> Self {
        Self(imbl::HashMap::new())
    }
}

impl<T: Clone + Hash + Eq> Tally<T> {
    pub fn add(&mut self, thing: T) {
        *self.0.entry(thing).or_default() += 1;
    }

    pub fn remove(&mut self, thing: &T) {
        match self.0.get_mut(thing) {
            Some(count) if *count > 1 => *count -= 1,
            _ => _ = self.0.remove(thing),
        }
    }

    /// In no fixed order.
    pub fn distinct(&self) -> impl ExactSizeIterator<Item = &T> {
        self.0.keys()
    }
}
