//! Also copied into the tests that call it.

use std::collections::hash_map::DefaultHasher;
use std::hash::Hash;
use std::hash::Hasher;

pub fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    Hash::hash(value, &mut hasher);
    Hasher::finish(&hasher)
}
