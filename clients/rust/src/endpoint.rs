//! Where a coordinator is, and an HTTP agent that may be trusted with its token.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Proxy};

use crate::{Connect, Error, ErrorCode, Result, Secret};

const API_PATH: &str = "/engine/v1";
const SILENCE: Duration = Duration::from_secs(120);
const CONNECT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub agent: Agent,
    pub base: String,
    pub authorization: Secret,
    pub home: Option<PathBuf>,
    /// What to do when no reply comes.
    pub advice: String,
}

impl Endpoint {
    pub fn new(options: &Connect) -> Result<Self> {
        match options {
            Connect { url: Some(url), token: Some(token), home: None, ca, .. } => {
                Self::of_url(url, token, ca.as_deref())
            }
            #[cfg(unix)]
            Connect { url: None, token: None, ca: None, home, .. } => Self::of_home(home.clone()),
            _ => Err(Error::invalid("Give either a url and a token, or a home.")),
        }
    }

    #[cfg(unix)]
    fn of_home(given: Option<PathBuf>) -> Result<Self> {
        let home = given
            .or_else(|| env::var_os("PRAXIS_HOME").filter(|name| !name.is_empty()).map(PathBuf::from))
            .or_else(|| Some(dirs::data_dir()?.join("praxis")))
            .and_then(|folder| std::path::absolute(folder).ok())
            .ok_or_else(|| Error::invalid("There is no home. Give one, or set PRAXIS_HOME."))?;
        let advice = format!("Run \"praxis serve\" for the home {}.", home.display());
        let token = fs::read_to_string(home.join("operator.token")).map_err(|cause| {
            Error::new(ErrorCode::Unavailable, format!("Cannot read operator.token ({cause}). {advice}"))
        })?;
        let connector = crate::socket::HomeConnector(home.clone());
        let resolver = ureq::unversioned::resolver::DefaultResolver::default();
        Ok(Self {
            agent: Agent::with_parts(config(None, RootCerts::WebPki), connector, resolver),
            base: format!("http://localhost{API_PATH}"),
            authorization: bearer(&token)?,
            home: Some(home),
            advice,
        })
    }

    fn of_url(url: &str, token: &Secret, ca: Option<&Path>) -> Result<Self> {
        let address: Uri = url.parse().unwrap_or_default();
        let host = address.host().unwrap_or_default();
        let local = is_loopback(host);
        let is_private =
            address.scheme_str() == Some("https") || (address.scheme_str() == Some("http") && local);
        if !is_private || host.is_empty() || url.contains(['@', '?', '#']) {
            let message =
                "Give a URL like https://HOST, with no login or query. Plain http is for loopback only.";
            return Err(Error::invalid(message));
        }
        let proxy = if local { None } else { Proxy::try_from_env() };
        Ok(Self {
            agent: config(proxy, ca.map_or(Ok(RootCerts::WebPki), authorities)?).new_agent(),
            base: format!("{}{API_PATH}", url.trim_end_matches('/')),
            authorization: bearer(token.expose())?,
            home: None,
            advice: format!("Check that {url} is up."),
        })
    }
}

fn config(proxy: Option<Proxy>, roots: RootCerts) -> ureq::config::Config {
    Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(proxy)
        .tls_config(TlsConfig::builder().root_certs(roots).build())
        .timeout_connect(Some(CONNECT))
        .timeout_per_read(Some(SILENCE))
        .timeout_per_write(Some(SILENCE))
        .build()
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn bearer(token: &str) -> Result<Secret> {
    let token = token.trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Error::invalid("The token is empty, or has a character that no token has."));
    }
    Ok(format!("Bearer {token}").into())
}

fn authorities(file: &Path) -> Result<RootCerts> {
    let unread = |cause: String| {
        Error::invalid(format!("Cannot read {} ({cause}). Give a PEM file as ca.", file.display()))
    };
    let pem = fs::read(file).map_err(|cause| unread(cause.to_string()))?;
    let certificates: Vec<_> = parse_pem(&pem)
        .filter_map(|item| match item {
            Ok(PemItem::Certificate(certificate)) => Some(certificate),
            _ => None,
        })
        .collect();
    if certificates.is_empty() {
        return Err(unread("it has no certificate".into()));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}
