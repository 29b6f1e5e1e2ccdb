//! A remote server's address and headers, and what of them may be shown or recorded.

use std::cmp::Reverse;
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use midwire_capture::{FORMAT_VERSION, Header, Start};
use midwire_policy::redact::{REDACTED, Redactor, is_key_in_path};
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Client, Url};

const CONNECT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(20);
const LONGEST_QUOTE: usize = 200;
/// A shorter word of a header or URL is no credential, and is found in any text.
const SHORTEST_CREDENTIAL: usize = 4;
/// A path segment this long, of letters and digits mixed, is taken for a key.
const KEY_LENGTH: usize = 16;
/// Any other header could carry a credential or an argument, so only its name is recorded.
const HARMLESS: [&str; 15] = [
    "accept",
    "allow",
    "cache-control",
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "date",
    "mcp-method",
    "mcp-protocol-version",
    "retry-after",
    "server",
    "transfer-encoding",
    "user-agent",
    "x-request-id",
];

/// The messages do not quote the input, which may hold a credential.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RemoteError {
    #[error("the URL has to be a whole one that starts with http:// or https://")]
    Url,
    #[error("header {0} is not of the form 'Name: value', or holds a line break")]
    Header(usize),
}

#[derive(Clone)]
pub struct Remote {
    pub(crate) url: Url,
    pub(crate) headers: HeaderMap,
}

impl Remote {
    pub fn new<'a>(
        url: &str,
        headers: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, RemoteError> {
        let url =
            Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let headers = (1..).zip(headers).map(|(number, (name, value))| {
            let header = HeaderName::try_from(name.trim())
                .ok()
                .zip(HeaderValue::try_from(value.trim()).ok());
            let (name, mut value) = header.ok_or(RemoteError::Header(number))?;
            value.set_sensitive(true);
            Ok((name, value))
        });
        Ok(Self { url: url.ok_or(RemoteError::Url)?, headers: headers.collect::<Result<_, _>>()? })
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    /// The URL without its credentials.
    pub fn shown(&self) -> String {
        masked(&self.url)
    }

    /// The log's first record. The caller fills in the name and the client.
    pub(crate) fn start_record(&self) -> Start {
        Start {
            v: FORMAT_VERSION,
            url: Some(self.shown()),
            midwire: Some(env!("CARGO_PKG_VERSION").into()),
            ..Start::default()
        }
    }

    /// Whether the user configured a credential. If so, no stored token is sent.
    pub(crate) fn has_credential(&self) -> bool {
        self.headers.contains_key(AUTHORIZATION) || !self.url.username().is_empty()
    }

    /// `headers` and the configured ones. A configured `Accept` adds to the `kinds` that MCP needs.
    pub(crate) fn headers_accepting(&self, kinds: &[&str], mut headers: HeaderMap) -> HeaderMap {
        headers.extend(self.headers.clone());
        let configured = self.headers.get(ACCEPT).and_then(|value| value.to_str().ok());
        let missing = kinds.iter().filter(|kind| !configured.unwrap_or_default().contains(**kind));
        let accepted: Vec<_> = configured.into_iter().chain(missing.copied()).collect();
        headers.extend(accepted.join(", ").parse().map(|value| (ACCEPT, value)));
        headers
    }

    /// The gist of a body that is no message. Such pages can repeat the request's credentials.
    pub fn quote(&self, body: &str) -> String {
        let body = &body[..body.floor_char_boundary(16 << 10)];
        let title = body.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
        let mut text = title.map_or(body.into(), |(title, _)| format!("the web page \"{title}\""));
        for credential in self.credentials() {
            text = text.replace(&credential, REDACTED);
        }
        let redacted = Redactor::default().redact_text(&text);
        let words = redacted.split_whitespace().collect::<Vec<_>>().join(" ");
        words.chars().take(LONGEST_QUOTE).collect()
    }

    /// Longest first, as one may hold another.
    fn credentials(&self) -> Vec<String> {
        let (user, password) = (self.url.username(), self.url.password().unwrap_or_default());
        let headers = self.headers.values().filter_map(|value| value.to_str().ok());
        let query = self.url.query().into_iter().flat_map(|query| query.split('&'));
        let mut words: Vec<String> = (headers.flat_map(|value| value.split([' ', ';'])))
            .chain(query.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value)))
            .chain(self.url.path().split('/').filter(|segment| is_key(segment)))
            .chain([user, password])
            .map(Into::into)
            .chain(self.url.query_pairs().map(|(_, value)| value.into()))
            .chain((!user.is_empty()).then(|| BASE64_STANDARD.encode(format!("{user}:{password}"))))
            .filter(|word: &String| word.len() >= SHORTEST_CREDENTIAL)
            .collect();
        words.sort_by_key(|word| Reverse(word.len()));
        words
    }

    /// `headers` as a log may have them: most keep only their name.
    pub fn recordable(&self, headers: &HeaderMap) -> Vec<Header> {
        let shown = headers.iter().map(|(name, value)| {
            let is_harmless = HARMLESS.contains(&name.as_str()) && !self.headers.contains_key(name);
            let value = if is_harmless {
                String::from_utf8_lossy(value.as_bytes())
            } else {
                REDACTED.into()
            };
            Header { name: name.to_string(), value: value.into() }
        });
        shown.collect()
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.shown())
    }
}

/// A client with the system's certificates and proxy, and no time limit on streams.
///
/// It follows no redirect, so that no header reaches another host.
pub fn client_for(url: &Url) -> reqwest::Result<Client> {
    // This fails only if a provider is installed already.
    #[expect(deprecated, reason = "aws-lc would add minutes of C to every build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = || {
        let builder = Client::builder()
            .redirect(Policy::none())
            .referer(false)
            .retry(reqwest::retry::never())
            .connect_timeout(CONNECT_TIMEOUT)
            .user_agent(concat!("midwire/", env!("CARGO_PKG_VERSION")));
        if is_loopback(url) { builder.no_proxy() } else { builder }
    };
    match builder().build() {
        // A machine without root certificates, such as a bare container, still reaches plain HTTP.
        Err(_) if url.scheme() == "http" => builder().tls_certs_only([]).build(),
        built => built,
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost"
        || host
            .trim_matches(['[', ']'])
            .parse()
            .is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

/// Masks more than the redactor would, since little is lost by hiding part of a server's address.
fn is_key(segment: &str) -> bool {
    let is_mixed =
        segment.contains(|letter: char| letter.is_ascii_digit() || letter.is_ascii_uppercase());
    segment.len() >= KEY_LENGTH && is_mixed || is_key_in_path(segment)
}

pub(crate) fn masked(url: &Url) -> String {
    let path: Vec<_> = url
        .path()
        .split('/')
        .map(|segment| if is_key(segment) { REDACTED } else { segment })
        .collect();
    let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
    let pairs: Vec<_> = pairs
        .map(|pair| {
            pair.split_once('=').map_or(REDACTED.into(), |(key, _)| format!("{key}={REDACTED}"))
        })
        .collect();
    let query = if pairs.is_empty() { String::new() } else { format!("?{}", pairs.join("&")) };
    format!("{}{}{query}", url.origin().ascii_serialization(), path.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_credential_in_a_url_is_shown() {
        let remote = Remote::new(
            "https://me:pw@x.test:8443/api/s/Zm9vYmFyMTIzNDU2Nzg5/mcp?key=abc&bare#f",
            [],
        )
        .unwrap();
        assert_eq!(
            remote.shown().replace(REDACTED, "_"),
            "https://x.test:8443/api/s/_/mcp?key=_&_"
        );
    }

    #[test]
    fn short_and_lower_case_keys_in_a_path_are_masked_and_words_are_not() {
        let shown = |path| Remote::new(&format!("https://x.test{path}"), []).unwrap().shown();
        for keyed in ["/k/qZ4vTn8xWbLp/mcp", "/k/vqzkxwhjtrbnmdlpgsfc/mcp"] {
            assert_eq!(shown(keyed), format!("https://x.test/k/{REDACTED}/mcp"));
        }
        for plain in ["/v1/mcp", "/api/servers/issue-tracker/sse", "/workspaces/marketing/mcp"] {
            assert_eq!(shown(plain), format!("https://x.test{plain}"));
        }
    }
}
