//! Reads the record of a checkpoint in format 1, whose types are [frozen](super::frozen).
//!
//! Its plans had one step for a whole count. Today that is a page, turned by a packed CMUX for each term and guard.

use juliet_plan::{self as plan, PackedSource, Page, Plan, Turned};
use serde::Deserialize;

use super::frozen::{self, Gate, Head, Operand, Source};

/// A count turned a polynomial of two to this power coefficients.
const COUNTER_BITS: u8 = 10;

#[derive(Deserialize)]
struct Record {
    head: Head,
    /// Each step with its instruction.
    plan: Vec<(Step, u32)>,
    stored: Vec<u64>,
}

#[derive(Deserialize)]
enum Step {
    Load(Source),
    Keep(u64, Operand),
    Gate(Gate),
    Xor([Operand; 2]),
    Lift(Operand),
    Unlift(Operand),
    Cmux([Operand; 3]),
    Count(Count),
    Digit(Operand, u8),
}

/// Some digits of `start` plus the weights of the selectors that are set, modulo 2^`end_digit`.
#[derive(Deserialize)]
struct Count {
    first_digit: u8,
    end_digit: u8,
    start: u16,
    rows: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    guard: Option<Operand>,
    terms: Vec<(Operand, u16)>,
}

/// The first hidden processor ended each cycle's window at an instruction that does nothing. Today a `barrier` says so,
/// and without it the rest of such a run would take more bootstraps. No instruction moves.
fn with_barrier(text: &str) -> String {
    text.replace("\ncycle_end: econst zero, 0\n", "\ncycle_end: barrier\n")
}

/// Reads the record at the start of `body`, and leaves the rest there.
pub(super) fn read(body: &mut &[u8], word_bits: u32) -> Option<super::Record> {
    let Record { head, plan, stored } = frozen::read(body)?;
    let record = head.into_record(word_bits)?;
    let plan = Upgrade { old: &plan, new: record.plan, moved: Vec::new() }.finish()?;
    Some(super::Record { text: with_barrier(&record.text), plan, stored, ..record })
}

/// It refuses what it cannot translate. The types of operands are left to [`Plan::check`].
struct Upgrade<'a> {
    old: &'a [(Step, u32)],
    new: Plan,
    /// Where the result of each old step so far is in the new plan.
    moved: Vec<usize>,
}

impl Upgrade<'_> {
    fn finish(mut self) -> Option<Plan> {
        for &(ref step, instruction) in self.old {
            let step = match *step {
                Step::Load(ref source) => plan::Step::Load(source.into()),
                Step::Keep(id, bit) => plan::Step::Keep(id, bit.into()),
                Step::Gate(ref gate) => plan::Step::Gate(gate.into()),
                Step::Xor(bits) => plan::Step::Xor(bits.map(Into::into)),
                Step::Lift(bit) => plan::Step::Lift(bit.into()),
                Step::Unlift(selector) => plan::Step::Unlift(selector.into()),
                Step::Cmux(operands) => plan::Step::Cmux(operands.map(Into::into)),
                Step::Digit(count, place) => self.digit(count.into(), place)?,
                Step::Count(ref count) => {
                    let total = self.count(count, instruction)?;
                    self.moved.push(total.packed.step());
                    continue;
                }
            };
            if step.operands().any(|operand| operand.step() >= self.moved.len()) {
                return None;
            }
            let result = self.new.push(step.renumbered(|old| self.moved[old]), instruction);
            self.moved.push(result.step());
        }
        Some(self.new)
    }

    fn digit(&self, count: plan::Operand, place: u8) -> Option<plan::Step> {
        let (Step::Count(Count { first_digit, end_digit, .. }), _) = self.old.get(count.step())? else {
            return None;
        };
        let digit = Turned { packed: plan::Operand::of(count.step()), by: place.into() };
        (place < end_digit.saturating_sub(*first_digit)).then_some(plan::Step::Extract(digit))
    }

    /// A packed result that starts with the count's digits.
    fn count(&mut self, count: &Count, instruction: u32) -> Option<Turned> {
        // Each value of the count has `room` coefficients, which spell its digits.
        let room = 1 << COUNTER_BITS.checked_sub(count.end_digit)?;
        let (first, end) = (usize::from(count.first_digit), usize::from(count.end_digit));
        if end > first + room {
            return None;
        }
        let page = Page::from_fn(|index| {
            let (value, digit) = (index / room + usize::from(count.start), first + index % room);
            digit < end && value >> digit & 1 == 1
        });
        let page = plan::Step::LoadPacked(PackedSource::Page(Box::new(page)));
        let mut total = Turned::of(self.new.push(page, instruction));
        let mut select = |selector: Operand, arms| {
            let old = plan::Operand::from(selector);
            let selector = plan::Operand::of(*self.moved.get(old.step())?).negated_if(old.is_negated());
            Some(Turned::of(self.new.push(plan::Step::PackedCmux(selector, arms), instruction)))
        };
        for row in &count.rows {
            let before = total;
            for &(selector, weight) in &row.terms {
                total = select(selector, [total.further(room * usize::from(weight)), total])?;
            }
            if let Some(guard) = row.guard {
                total = select(guard, [total, before])?;
            }
        }
        Some(total)
    }
}

#[test]
fn a_saved_hidden_processor_still_ends_a_window_with_each_cycle() {
    let saved = "next_cycle:\nbeq t0, 3, finish\ncycle_end: econst zero, 0\njmp next_cycle\nfinish: halt";
    let program = crate::Program::assemble("processor.jal", with_barrier(saved)).unwrap();
    assert_eq!(program.jal().instructions[1].opcode, juliet_jal::Opcode::Barrier);
}

#[test]
fn a_malformed_count_is_refused() {
    let at = |step| Operand::from(plan::Operand::of(step));
    let upgrades = |(first_digit, end_digit), selector, count, place| {
        let rows = vec![Row { guard: Some(at(1)), terms: vec![(at(selector), u16::MAX)] }];
        let sum = Step::Count(Count { first_digit, end_digit, start: u16::MAX, rows });
        let old = [Step::Load(Source::Constant(true)), Step::Lift(at(0)), sum, Step::Digit(at(count), place)];
        let new = Plan::new(crate::EngineKind::Cmux);
        let plan = Upgrade { old: &old.map(|step| (step, 0)), new, moved: Vec::new() }.finish();
        plan.is_some_and(|plan| plan.check(plan.engine(), |_| true).is_ok())
    };
    assert!(upgrades((4, 8), 1, 2, 3) && upgrades((9, 10), 1, 2, 0));
    for digits in [(3, 8), (10, 11), (0, 255), (255, 8)] {
        assert!(!upgrades(digits, 1, 2, 0), "{digits:?}");
    }
    for (selector, count, place) in [(0, 2, 0), (2, 2, 0), (9, 2, 0), (1, 1, 0), (1, 9, 0), (1, 2, 4)] {
        assert!(!upgrades((4, 8), selector, count, place), "{selector} {count} {place}");
    }
}
