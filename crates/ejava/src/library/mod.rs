//! The part of Java's library that is written in Java.
//!
//! Each class is a template. `T` is the type that a call works on, and `T.x` is a member of its box class, such as
//! `Integer`. A method is compiled anew for each line that calls it, which its exceptions and costs then name.
//!
//! Any argument but the length of a new array may be secret, so every loop tests a counter against a public bound.
//! `Arrays.capacity(a)` is one: the greatest length that `a` may have, if a secret has picked it.
//! Nothing here may assume that an `int` has 32 bits or that there is a `long`, as in eJava neither need hold.

use std::sync::LazyLock;

use juliet_diagnostic::{Source, Span};

use crate::report::Report;
use crate::sources::Sources;
use crate::syntax::tree::{Checking, File};

/// Where its spans start, far past those of any program.
pub const START: u32 = 1 << 30;

pub fn holds(span: Span) -> bool {
    span.start >= START
}

pub static SOURCE: LazyLock<Source> = LazyLock::new(|| {
    let files = [
        include_str!("Arrays.java"),
        include_str!("Integral.java"),
        include_str!("Math.java"),
        include_str!("Object.java"),
    ];
    Source::new("library", files.concat())
});

pub static FILE: LazyLock<File> = LazyLock::new(|| {
    static NONE: Sources = Sources::new();
    let mut report = Report::new(&NONE, true);
    crate::syntax::parse(SOURCE.text(), START, Checking::WhereReached, &mut report)
        .expect("it is within limits")
});
