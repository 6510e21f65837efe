//! What a smaller memory budget does to the work, and the sizes that refusals and warnings name.

use juliet_machine::{Cause, EngineKind, Error, WarningKind};

use crate::harness::Folder;
use crate::loaded::{Loaded, cost};

const MIB: u64 = 1 << 20;

fn work(loaded: &Loaded, bytes: u64) -> f64 {
    cost(&loaded.machine().memory_bytes(bytes), EngineKind::Cmux).unwrap().work
}

/// The word after `before` in `text`.
fn named<'a>(text: &'a str, before: &str) -> &'a str {
    let (_, rest) = text.split_once(before).unwrap_or_else(|| panic!("no {before:?} in {text}"));
    rest.split([' ', ',']).next().unwrap()
}

#[test]
fn a_store_costs_no_more_until_its_selectors_do_not_fit() {
    let store = Loaded::growing("store", 600, 16);
    let roomy = work(&store, 1 << 30);
    for mib in [128, 78, 8] {
        assert!(work(&store, mib * MIB) <= 1.05 * roomy, "{mib} MiB");
    }
    // Its cells alone would take more than this.
    assert!(store.holds_on_clear_bits(&store.machine().memory_bytes(6 * MIB)).peak_bytes <= 6 * MIB);
}

#[test]
fn work_rises_gently_as_memory_falls() {
    let programs =
        ["workloads/sort", "workloads/auction", "general/knapsack", "jobs/ledger_state"].map(Loaded::new);
    for loaded in
        programs.into_iter().chain([Loaded::growing("matmul", 3, 16), Loaded::growing("layer", 8, 16)])
    {
        let works = [36, 24, 16, 11, 8].map(|mib| work(&loaded, mib * MIB));
        assert!(works.is_sorted_by(|roomy, tight| *tight < 1.6 * roomy), "{}: {works:?}", loaded.name);
    }
}

#[test]
fn a_refusal_names_a_size_that_works() {
    let names = ["workloads/mul", "workloads/div", "workloads/auction", "workloads/logistic", "general/hash"];
    let growing = [("store", 40), ("lookup", 100), ("matmul", 2), ("layer", 5), ("histogram", 12)];
    let keeps_products = "class P { public static void main(String[] args) {
        EncInt[] a = new EncInt[PublicTape.read()]; EncInt x = PrivateTape.read();
        for (int i = 0; i < a.length; i++) a[i] = x = x * PrivateTape.read();
        for (int i = 0; i < a.length; i++) System.out.println(a[i] ^ x);
        Processor.answer(0); } }";
    let programs =
        names.map(Loaded::new).into_iter().chain(growing.map(|(name, n)| Loaded::growing(name, n, 16)));
    let mut refusals = 0;
    for loaded in programs.chain([Loaded::of_text(keeps_products, 8, 24, 25)]) {
        for engine in [EngineKind::Cmux, EngineKind::Gates] {
            for budget in [1, 400_000] {
                let Err(error) = cost(&loaded.machine().memory_bytes(budget), engine) else { continue };
                let Error::Fault(fault) = error else { panic!("{error}") };
                let Cause::OverBudget { needed_bytes, .. } = *fault.cause() else { panic!("{fault}") };
                let machine = loaded.machine().memory_bytes(needed_bytes);
                let peak_bytes = match engine {
                    EngineKind::Cmux if budget == 1 => loaded.holds_on_clear_bits(&machine).peak_bytes,
                    _ => cost(&machine, engine).unwrap().peak_bytes,
                };
                assert!(peak_bytes <= needed_bytes && budget < needed_bytes, "{}: {fault}", loaded.name);
                assert!(
                    needed_bytes < 8 * MIB && needed_bytes.is_multiple_of(1024),
                    "{}: {fault}",
                    loaded.name
                );
                refusals += 1;
            }
        }
    }
    assert!(refusals >= 30, "{refusals}");
}

#[test]
fn a_warning_comes_exactly_where_the_work_doubles() {
    let mut warnings = 0;
    for loaded in
        [Loaded::new("workloads/sort"), Loaded::new("workloads/pir"), Loaded::growing("store", 100, 16)]
    {
        let roomy = work(&loaded, 1 << 30);
        for mib in [24, 6, 3, 2] {
            let cost = cost(&loaded.machine().memory_bytes(mib * MIB), EngineKind::Cmux).unwrap();
            let warns = cost.warnings.iter().any(|warning| warning.kind() == WarningKind::TightMemory);
            assert_eq!(warns, cost.work >= 2.0 * roomy, "{} in {mib} MiB", loaded.name);
            warnings += u32::from(warns);
        }
    }
    assert!((3..12).contains(&warnings), "{warnings}");
}

#[test]
fn the_command_takes_the_sizes_that_it_names() {
    let folder = Folder::with_keys();
    folder.copy("ejava/workloads", "sort.");
    let cost =
        |memory: &str| folder.juliet(&format!("cost sort.ejava --tapes --stats cost.json --memory {memory}"));
    let work = || folder.json("cost.json")["work"].as_f64().unwrap();

    let refusal = cost("100K").fails_with("more than the memory budget of 100KiB").stderr;
    let warning = cost(named(&refusal, "raise the budget to "));
    assert!(refusal.contains("(--memory SIZE)") && warning.stderr.contains("(--memory SIZE)"), "{warning:?}");
    let squeezed = work();
    let eased = cost(named(&warning.stderr, "where "));
    assert!(eased.stderr.is_empty() && work() < squeezed / 1.6, "{eased:?}");

    folder.copy("ejava/workloads", "pir.");
    let run = folder.juliet("run pir.ejava --tapes --key secret.key --eval-key eval.key --memory 1300K");
    assert_eq!(run.stderr.matches("times as much").count(), 1, "{run:?}");
    assert_eq!(run.succeeds().into_bytes(), folder.read("pir.expected"));
}
