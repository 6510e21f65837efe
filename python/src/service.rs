//! Calls a service.

use std::sync::Arc;
use std::time::Duration;

use juliet_remote::protocol::{CallName, Status, Token};
use juliet_remote::{Address, Caller, Link, Watch};
use pyo3::prelude::*;
use serde_json::json;

use crate::error::{self, Failure, Result};
use crate::inputs::{Inputs, Interface};
use crate::stored::{Item, Stored};
use crate::work::{Manner, apart, quietly};

/// The keywords of `juliet.connect`.
#[derive(FromPyObject)]
pub struct Connection {
    url: String,
    token: Option<String>,
    realm: Option<String>,
    retry_for: Option<f64>,
}

#[pyclass(frozen)]
pub struct Service {
    caller: Arc<Caller>,
}

#[pymethods]
impl Service {
    #[new]
    fn new(
        py: Python,
        to: Connection,
        secret: &Stored,
        evaluation: &Stored,
        expected: Option<&Interface>,
    ) -> PyResult<Self> {
        let (client, key) = (secret.client()?, evaluation.evaluation_key()?);
        let address = to.url.parse::<Address>().map_err(Failure::usage)?.in_realm(to.realm.as_deref());
        let token = to.token.map(|token| token.parse::<Token>()).transpose().map_err(Failure::usage)?;
        let patience = to.retry_for.map_or(Ok(Link::PATIENCE), Duration::try_from_secs_f64);
        let patience = patience.map_err(|_| Failure::usage("retry_for is a number of seconds, from 0"))?;
        let expected = expected.map(|interface| interface.0.clone());
        address.warning().into_iter().try_for_each(|warning| error::warn(py, warning))?;
        quietly(py, move |_| {
            let link = Link::new(address, client.secret_key(), token, patience);
            let caller = Caller::connect(link, client, Box::new(move || Ok(key.clone())), expected.as_ref())?;
            Ok(Self { caller: caller.into() })
        })
    }

    fn interface(&self) -> Interface {
        Interface(self.caller.interface().clone())
    }

    /// With no `inputs` it only waits for the call.
    fn call(
        &self,
        py: Python,
        name: &str,
        inputs: Option<&Inputs>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Stored> {
        let (caller, name, inputs) =
            (self.caller.clone(), parse(name)?, inputs.map(|inputs| inputs.0.clone()));
        apart(py, Manner { threads: 0, progress }, move |shared| {
            let tell = |status| {
                if let Status::Running { progress } = status {
                    shared.advance(progress);
                }
            };
            let watch = Watch { cancel: &shared.cancel, tell: &tell };
            let answer = match inputs {
                Some(inputs) => caller.call(&name, &caller.prepare(&inputs)?, watch),
                None => caller.follow(&name, Status::Queued, watch),
            };
            Ok(Stored(Item::Result(answer?.result)))
        })
    }

    fn submit(&self, py: Python, name: &str, inputs: &Inputs) -> PyResult<()> {
        let (caller, name, inputs) = (self.caller.clone(), parse(name)?, inputs.0.clone());
        quietly(py, move |shared| {
            Ok(caller.submit(&name, &caller.prepare(&inputs)?, &shared.cancel).map(drop)?)
        })
    }

    /// Whether a call of this name is under way or done.
    fn has(&self, py: Python, name: &str) -> PyResult<bool> {
        let (caller, name) = (self.caller.clone(), parse(name)?);
        quietly(py, move |_| Ok(caller.find(&name)?.is_some()))
    }

    /// As JSON.
    fn status(&self, py: Python, name: &str) -> PyResult<String> {
        let (caller, name) = (self.caller.clone(), parse(name)?);
        quietly(py, move |_| Ok(json!(caller.status(&name)?).to_string()))
    }

    fn cancel(&self, py: Python, name: &str) -> PyResult<bool> {
        let (caller, name) = (self.caller.clone(), parse(name)?);
        quietly(py, move |_| Ok(caller.cancel(&name)?))
    }

    fn state(&self, py: Python) -> PyResult<Stored> {
        let caller = self.caller.clone();
        quietly(py, move |_| Ok(Stored(Item::Kept(caller.state()?))))
    }

    fn drop_state(&self, py: Python) -> PyResult<()> {
        let caller = self.caller.clone();
        quietly(py, move |_| Ok(caller.drop_state()?))
    }

    fn leave(&self, py: Python) -> PyResult<()> {
        let caller = self.caller.clone();
        quietly(py, move |_| Ok(caller.leave()?))
    }
}

fn parse(name: &str) -> Result<CallName> {
    name.parse().map_err(Failure::usage)
}
