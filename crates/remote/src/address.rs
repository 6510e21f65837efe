//! Where a service is, and the credential that a caller has there.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use juliet::SecretKey;
use juliet_diagnostic::Diagnostic;
use ureq::http::Uri;

const LOOPBACK: &str = "localhost";

/// The URL that a service's routes are under.
#[derive(Clone, Debug)]
pub struct Address {
    /// With no final slash.
    base: String,
    host: String,
    realm: String,
}

impl Address {
    /// Has the caller go by its credential for another host, such as the service's earlier name.
    pub fn in_realm(self, realm: Option<&str>) -> Self {
        Self { realm: realm.map_or(self.realm, canonical), ..self }
    }

    /// It differs from host to host, so that one service cannot pose as its caller at another.
    pub fn credential(&self, key: &SecretKey) -> String {
        blake3::Hash::from(juliet_fhe::ownership::credential(key, &self.realm)).to_string()
    }

    /// There is one if requests would cross a network with no TLS.
    pub fn warning(&self) -> Option<Diagnostic> {
        let cause = "plain HTTP shows the token, the credential and the public inputs to the network, which can alter any file";
        let is_exposed = !self.is_loopback() && self.base.starts_with("http:");
        is_exposed
            .then(|| Diagnostic::warning(cause).hint("put the service behind a proxy that speaks HTTPS"))
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.host == LOOPBACK
    }
}

/// One spelling for each host, and one name for this machine.
fn canonical(host: &str) -> String {
    let host = host.trim_matches(['[', ']']).trim_end_matches('.');
    match host.parse::<IpAddr>() {
        Ok(address) if address.is_loopback() || address.is_unspecified() => LOOPBACK.into(),
        Ok(address) => address.to_string(),
        Err(_) => host.to_ascii_lowercase(),
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let uri: Uri = text.trim().parse().ok()?;
            let (scheme, authority) = (uri.scheme_str()?.to_ascii_lowercase(), uri.authority()?);
            let has_port = authority.as_str() != authority.host();
            let is_plain = matches!(scheme.as_str(), "http" | "https")
                && !authority.host().is_empty()
                && !authority.as_str().contains('@')
                && has_port == authority.port().is_some()
                && uri.query().is_none();
            let (base, host) = (
                format!("{scheme}://{authority}{}", uri.path().trim_end_matches('/')),
                canonical(authority.host()),
            );
            is_plain.then(|| Self { base, realm: host.clone(), host })
        };
        parse().ok_or(
            "write a service's URL as http://127.0.0.1:8080 or https://HOST/PATH, with no user or query",
        )
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.base)
    }
}

#[test]
fn a_realm_is_the_host_however_it_is_spelt() {
    for (url, realm, is_exposed) in [
        ("http://127.0.0.1:8080/", "localhost", false),
        ("HTTP://LocalHost:9", "localhost", false),
        ("http://[::1]:1/a", "localhost", false),
        ("https://Models.Example.:444/pay/", "models.example", false),
        ("http://[2001:DB8:0::1]", "2001:db8::1", true),
    ] {
        let address: Address = url.parse().unwrap();
        assert_eq!((address.realm.as_str(), address.warning().is_some()), (realm, is_exposed));
        assert!(!address.to_string().ends_with('/'));
    }
    for url in
        ["127.0.0.1:8080", "ftp://a", "http://me:word@a:1", "http://a?b", "http://a:99999", "http://:1", ""]
    {
        assert!(url.parse::<Address>().is_err(), "{url}");
    }
}
