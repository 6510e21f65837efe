//! `--device`.

use std::str::FromStr;

use juliet_diagnostic::Diagnostic;
use juliet_machine::{Device, DeviceChoice, DeviceError};
use serde_json::Value;

use crate::arguments::{Engine, Run};
use crate::failure::{Failure, Result};
use crate::progress::Bar;
use crate::terminal;

/// Where bootstraps run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Processor {
    Cpu,
    Device(DeviceChoice),
}

impl FromStr for Processor {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        match text {
            "cpu" => Ok(Self::Cpu),
            _ => text.parse().map(Self::Device).map_err(|error| format!("{error}; cpu is the default")),
        }
    }
}

pub fn check_usage(arguments: &Run) -> Result {
    match arguments.evaluation.engine {
        _ if arguments.evaluation.device == Processor::Cpu => Ok(()),
        _ if arguments.simulate => Err(Failure::usage("--simulate uses no device, so leave --device out")),
        Some(Engine::Gates) => Err(Failure::usage("--device runs only the cmux engine, not gates")),
        _ => Ok(()),
    }
}

pub fn open(processor: Processor) -> Result<Option<Device>> {
    let Processor::Device(choice) = processor else { return Ok(None) };
    let bar = Bar::new("checking the device");
    let device = Device::open(choice).map_err(refusal)?;
    drop(bar);
    terminal::status(&format!("Using {}", device.info()));
    Ok(Some(device))
}

pub fn refusal(error: DeviceError) -> Failure {
    Diagnostic::error(error.to_string()).hint("`juliet devices` lists what this machine has").into()
}

pub fn named_in(mut stats: Value, device: Option<&Device>) -> Value {
    stats["device"] = device.map_or("cpu".into(), |device| device.info().choice.to_string()).into();
    stats
}

pub fn qualify_cost(processor: Processor) {
    if processor != Processor::Cpu {
        let warning = Diagnostic::warning("the counts hold on a device too, but the time is the CPU's");
        terminal::show([warning.hint("`juliet devices --check` measures a device's lifts a second")]);
    }
}
