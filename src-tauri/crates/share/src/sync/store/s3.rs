//! A prefix in an S3 bucket, behind blocking calls.

use std::error::Error;
use std::iter;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use midwire_traffic::{Failure, FailureCode};
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::client::{HttpClient, HttpConnector};
use object_store::path::Path;
use object_store::{ClientOptions, ObjectStore, ObjectStoreExt, RetryConfig};
use reqwest::Url;
use tokio::runtime::{self, Runtime};

use super::backend::Object;
use super::name::ObjectName;
use super::signing::Signing;
use crate::destinations::StoreConfig;

/// For a listing or an object with all its retries, and a second more for each `SLOWEST` bytes.
const REQUEST_TIMEOUT: Duration = Duration::from_mins(1);
const SLOWEST: u64 = 32 << 10;
/// The next run tries again anyway.
const RETRIES: usize = 2;

pub struct Bucket {
    s3: AmazonS3,
    prefix: Path,
    location: String,
    runtime: Runtime,
}

impl Bucket {
    /// `path` is `BUCKET/PREFIX`. The builder gets only the settings named here: left to itself, it
    /// would ask an instance metadata address for the credentials that it lacks.
    pub fn new(path: &str, config: &StoreConfig) -> Result<Self, Failure> {
        let (bucket, prefix) = path.split_once('/').unwrap_or((path, ""));
        let prefix = Path::parse(prefix).ok().filter(|_| is_plain(bucket)).ok_or_else(|| {
            Failure::bad_request(format!(
                "{} is not of the form s3://BUCKET/PREFIX.",
                config.location
            ))
        })?;
        let (Some(id), Some(secret)) =
            (config.s3_setting("access_key_id"), config.s3_setting("secret_access_key"))
        else {
            return Err(Failure::bad_request(
                "S3 needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, then connect.",
            ));
        };
        let token = config.s3_setting("session_token");
        let region = config.s3_setting("region").or_else(|| config.s3_setting("default_region"));
        let region = region.unwrap_or("us-east-1");
        let fits_header = |text: &str| text.bytes().all(|byte| byte.is_ascii_graphic());
        if !(is_plain(region) && fits_header(id) && token.is_none_or(fits_header)) {
            return Err(Failure::bad_request(
                "The S3 region, access key id or session token holds a character that it cannot.",
            ));
        }
        let url = endpoint_url(config, region)?;
        let client =
            midwire_proxy::remote::client_for(&url).map_err(|error| cannot_start(&error))?;
        let mut builder = AmazonS3Builder::new()
            .with_bucket_name(bucket)
            .with_region(region)
            .with_endpoint(url)
            .with_allow_http(true)
            .with_access_key_id(id)
            .with_secret_access_key(secret)
            .with_retry(RetryConfig { max_retries: RETRIES, ..RetryConfig::default() })
            .with_crypto_provider(Arc::new(Signing))
            .with_http_connector(Connector(client));
        if let Some(token) = token {
            builder = builder.with_token(token);
        }
        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self {
            s3: builder.build().map_err(|error| cannot_start(&error))?,
            prefix,
            location: config.location.clone(),
            runtime: runtime.map_err(|error| cannot_start(&error))?,
        })
    }

    pub fn list(&self) -> Result<Vec<Object>, Failure> {
        let listing = self.run("list", 0, self.s3.list_with_delimiter(Some(&self.prefix)))?;
        let objects = listing.objects.into_iter().filter_map(|object| {
            Some(Object {
                name: ObjectName::parse(object.location.filename()?)?,
                bytes: object.size,
                revision: object.e_tag.unwrap_or_else(|| object.last_modified.to_string()),
            })
        });
        Ok(objects.collect())
    }

    pub fn get(&self, object: &Object) -> Result<Vec<u8>, Failure> {
        self.run("read from", object.bytes, async {
            let mut body = self.s3.get(&self.path(&object.name)).await?.into_stream();
            let mut bytes = Vec::new();
            while bytes.len() as u64 <= object.bytes
                && let Some(piece) = body.try_next().await?
            {
                bytes.extend_from_slice(&piece);
            }
            Ok(bytes)
        })
    }

    pub fn put(&self, name: &ObjectName, bytes: Vec<u8>) -> Result<(), Failure> {
        let (path, size) = (self.path(name), bytes.len() as u64);
        self.run("write to", size, self.s3.put(&path, bytes.into())).map(drop)
    }

    fn path(&self, name: &ObjectName) -> Path {
        self.prefix.parts().chain([name.to_string().into()]).collect()
    }

    fn run<T>(
        &self,
        verb: &str,
        bytes: u64,
        request: impl Future<Output = object_store::Result<T>>,
    ) -> Result<T, Failure> {
        let timeout = REQUEST_TIMEOUT + Duration::from_secs(bytes / SLOWEST);
        let cause =
            match self.runtime.block_on(async { tokio::time::timeout(timeout, request).await }) {
                Ok(Ok(answer)) => return Ok(answer),
                Ok(Err(error)) => root_cause(&error),
                Err(_) => format!("no answer within {} s", timeout.as_secs()),
            };
        Err(Failure::new(FailureCode::Io, format!("Cannot {verb} {}: {cause}.", self.location)))
    }
}

fn endpoint_url(config: &StoreConfig, region: &str) -> Result<Url, Failure> {
    let amazon = format!("https://s3.{region}.amazonaws.com");
    let is_usable = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && !url.authority().contains('@')
            && url.query().or(url.fragment()).is_none()
    };
    Url::parse(config.s3_endpoint().unwrap_or(&amazon)).ok().filter(is_usable).ok_or_else(|| {
        Failure::bad_request(
            "The S3 endpoint has to be an http:// or https:// URL with no user name or query.",
        )
    })
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}

/// The innermost cause, without the body of a refusal: that can repeat the session token.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    let innermost = iter::successors(Some(error), |&error| error.source()).last();
    let text = innermost.unwrap_or(error).to_string();
    let code = text.split_once("<Code>").and_then(|(_, rest)| rest.split_once("</Code>"));
    match code.map(|(code, _)| code).filter(|code| is_plain(code)) {
        Some(code @ ("InvalidAccessKeyId" | "SignatureDoesNotMatch" | "ExpiredToken")) => {
            format!("it refuses the credentials ({code}). Connect again with valid ones")
        }
        Some(code @ "NoSuchBucket") => format!("there is no such bucket ({code})"),
        Some(code) => format!("it answers {code}"),
        None => text.splitn(3, ": ").take(2).collect::<Vec<_>>().join(": "),
    }
}

fn cannot_start(error: &(dyn Error + 'static)) -> Failure {
    Failure::new(FailureCode::Io, format!("Cannot set up the S3 client: {}", root_cause(error)))
}

#[derive(Debug)]
struct Connector(reqwest::Client);

impl HttpConnector for Connector {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.0.clone()))
    }
}
