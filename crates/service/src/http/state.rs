//! The routes of a caller's kept state.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;

use super::{Answer, Shared};
use crate::account::Account;
use crate::accounts::{Holder, in_use};
use crate::{Result, Service, internal, no_state};

pub async fn get(State(front): Shared, holder: Holder) -> Answer<Vec<u8>> {
    let fetch = move |service: &Service| {
        let account = match service.offer.first_state {
            // Its owner may see that one before any call.
            Some(_) => service.enrolled(holder)?,
            None => service.accounts.find(holder).ok_or_else(no_state)?,
        };
        let mut file = Vec::new();
        service.state(&account)?.write(&mut file).map_err(internal).map(|()| file)
    };
    front.apart(fetch).await
}

pub async fn put(State(front): Shared, holder: Holder, body: Body) -> Answer<StatusCode> {
    let account = front.apart(move |service| service.enrolled(holder)).await?;
    let (file, _room) = front.intake.receive(body, front.service.settings.limits.body).await?;
    let store = move |service: &Service| {
        service.offer.admit_state(&file)?;
        account.put_first_state(&file, || check_idle(service, &account))
    };
    front.apart(store).await.map(|()| StatusCode::NO_CONTENT)
}

pub async fn delete(State(front): Shared, holder: Holder) -> Answer<StatusCode> {
    let remove = move |service: &Service| {
        let account = service.accounts.find(holder);
        account.map_or(Ok(()), |account| account.drop_state(|| check_idle(service, &account)))
    };
    front.apart(remove).await.map(|()| StatusCode::NO_CONTENT)
}

fn check_idle(service: &Service, account: &Account) -> Result {
    if service.queue.is_idle(account) { Ok(()) } else { Err(in_use()) }
}
