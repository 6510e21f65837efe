//! What each program must print, found with branches and the standard library, or taken from a publication.

pub mod arithmetic;
pub mod ciphers;
pub mod lists;
pub mod logistic;
pub mod search;
