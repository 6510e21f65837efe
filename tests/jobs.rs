//! The plans of the jobs give their answers on clear bits. `programs.rs` holds simulations to the expected files.

use juliet_machine::{EngineKind, Limits};

use crate::loaded::Loaded;

fn hold(names: &[&str]) {
    let mut limits = Limits::default();
    limits.work = Some(Limits::usual_work(EngineKind::Cmux));
    for name in names {
        let job = Loaded::new(&format!("jobs/{name}"));
        job.holds_on_clear_bits(&job.machine().limits(limits));
    }
}

#[test]
fn the_models_hold_on_clear_bits() {
    hold(&["cancer_logistic", "cancer_boosted", "digits_mlp", "dense_layer"]);
}

#[test]
fn the_queries_hold_on_clear_bits() {
    hold(&["payroll_filter", "payroll_groups", "email_intersection"]);
}

#[test]
fn the_lookups_and_searches_hold_on_clear_bits() {
    hold(&["lookup_65536", "lookup_million", "ledger_state", "text_search", "text_distance", "aes128"]);
}
