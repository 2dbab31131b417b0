//! What a `postgres://` URL and libpq's variables ask for. All of it is honoured or refused, and
//! no message quotes a value.

use std::collections::HashMap;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslMode};
use url::Url;

use super::password;
use crate::custody::store::StoreError;

/// Each parameter, and the variable that stands in for it.
const PARAMETERS: [(&str, &str); 15] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("application_name", "PGAPPNAME"),
    ("options", "PGOPTIONS"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("channel_binding", "PGCHANNELBINDING"),
];

/// With these, libpq would reach another server or trust fewer.
const REFUSED_VARIABLES: [&str; 9] = [
    "PGSERVICE",
    "PGREQUIRESSL",
    "PGREQUIREAUTH",
    "PGREQUIREPEER",
    "PGSSLCRL",
    "PGSSLCRLDIR",
    "PGSSLMINPROTOCOLVERSION",
    "PGGSSENCMODE",
    "PGTARGETSESSIONATTRS",
];

const SOCKET_DIRECTORY: &str = match cfg!(target_os = "linux") {
    true => "/var/run/postgresql",
    false => "/tmp",
};

/// What the server's certificate must show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Check {
    Nothing,
    Authority,
    AuthorityAndName,
}

pub(crate) struct Settings {
    pub(super) config: Config,
    pub(super) check: Check,
    /// The only authorities to trust; without it, the system's.
    pub(super) roots: Option<PathBuf>,
    /// Our certificate and its key.
    pub(super) identity: Option<(PathBuf, PathBuf)>,
    pub connect_timeout: Option<Duration>,
}

struct Parameters(HashMap<&'static str, String>);

fn refusal(cause: impl Into<String>) -> StoreError {
    StoreError::Url(cause.into())
}

fn unsupported(url: &Url, name: &str) -> StoreError {
    // A password with a bare `?` runs on into the query, up to its `@`.
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.[]".contains(&byte);
    let is_a_name = name.len() <= 32
        && name.bytes().all(is_plain)
        && url
            .query()
            .is_some_and(|query| query.contains(&format!("{name}=")) && !query.contains('@'));
    let what = match is_a_name {
        true => format!("the parameter `{name}`"),
        false => "one of its parameters".into(),
    };
    let known = PARAMETERS.map(|(name, _)| name).join(", ");
    refusal(format!("{what} is not supported; these are: {known}"))
}

impl Parameters {
    fn of_url(text: &str) -> Result<Self, StoreError> {
        let text = text.trim();
        if !matches!(text.split_once("://"), Some(("postgres" | "postgresql", _))) {
            return Err(refusal("it must start with postgres://"));
        }
        let advice = "percent-encode any of @ / ? # in the password";
        let url = Url::parse(text).map_err(|error| refusal(format!("{error}; {advice}")))?;
        if url.fragment().is_some() || url.path().contains('@') {
            return Err(refusal(format!("it has a stray # or @; {advice}")));
        }
        let mut parameters = HashMap::new();
        for (name, value) in [
            (
                "host",
                url.host_str().unwrap_or_default().trim_matches(['[', ']']),
            ),
            (
                "port",
                &url.port().map(|port| port.to_string()).unwrap_or_default(),
            ),
            ("user", url.username()),
            ("password", url.password().unwrap_or_default()),
            ("dbname", url.path().trim_start_matches('/')),
        ] {
            let value = percent_decode_str(value).decode_utf8();
            let value = value.map_err(|_| refusal(format!("its {name} is not UTF-8")))?;
            parameters.insert(name, value.into_owned());
        }
        for (name, value) in url.query_pairs() {
            let known = PARAMETERS.iter().find(|(known, _)| *known == name);
            let (name, _) = known.ok_or_else(|| unsupported(&url, &name))?;
            parameters.insert(name, value.into_owned());
        }
        parameters.retain(|_, value| !value.is_empty());
        Ok(Self(parameters))
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    fn parsed<T: std::str::FromStr>(
        &self,
        name: &str,
        form: &str,
    ) -> Result<Option<T>, StoreError> {
        let value = self.get(name).map(str::parse).transpose();
        value.map_err(|_| refusal(format!("`{name}` must be {form}")))
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from)
    }

    fn password(&self, host: &str, port: u16) -> Option<String> {
        let from_file = || {
            let default = || Some(dirs::home_dir()?.join(".pgpass"));
            let file = std::fs::read_to_string(self.path("passfile").or_else(default)?).ok()?;
            let user = self.get("user").unwrap_or_default();
            let database = self.get("dbname").unwrap_or(user);
            password::find(&file, [host, &port.to_string(), database, user])
        };
        self.0.get("password").cloned().or_else(from_file)
    }

    /// `in_url` is whether the URL itself has an `sslmode`.
    fn protection(&self, is_local: bool, in_url: bool) -> Result<(SslMode, Check), StoreError> {
        let roots = self.get("sslrootcert");
        let mode = self
            .get("sslmode")
            .unwrap_or(match is_local && roots.is_none() {
                true => "prefer",
                false => "verify-full",
            });
        // As in libpq, authorities that are named are checked whenever TLS is used.
        let if_named = roots.map_or(Check::Nothing, |_| Check::Authority);
        let (mode, check) = match &*mode.to_ascii_lowercase() {
            "disable" => (SslMode::Disable, Check::Nothing),
            "prefer" => (SslMode::Prefer, if_named),
            "require" => (SslMode::Require, if_named),
            "verify-ca" => (SslMode::Require, Check::Authority),
            "verify-full" => (SslMode::Require, Check::AuthorityAndName),
            _ => {
                let modes = "disable, prefer, require, verify-ca or verify-full";
                return Err(refusal(format!("`sslmode` must be {modes}")));
            }
        };
        if check == Check::Authority && roots.is_none_or(|roots| roots == "system") {
            return Err(refusal(
                "anyone can get a certificate from the system's authorities; \
                 use sslmode=verify-full, or name your own with sslrootcert",
            ));
        }
        if check != Check::AuthorityAndName && !is_local && !in_url {
            return Err(refusal(
                "PGSSLMODE would leave a server off loopback unverified; \
                 if that is meant, put `sslmode` in the URL",
            ));
        }
        Ok((mode, check))
    }
}

fn is_local(host: &str, address: Option<IpAddr>) -> bool {
    match address.or(host.parse().ok()) {
        Some(address) => address.to_canonical().is_loopback(),
        None => host.starts_with('/') || host.eq_ignore_ascii_case("localhost"),
    }
}

impl Settings {
    /// `variable` looks in the environment.
    pub fn new(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self, StoreError> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let mut given = Parameters::of_url(url)?;
        let mode_in_url = given.get("sslmode").is_some();
        for (name, in_environment) in PARAMETERS {
            if let (None, Some(value)) = (given.get(name), variable(in_environment)) {
                given.0.insert(name, value);
            }
        }
        if let Some(name) = REFUSED_VARIABLES
            .into_iter()
            .find(|name| variable(name).is_some())
        {
            return Err(refusal(format!(
                "the variable {name} is not supported; unset it"
            )));
        }

        let address = given.parsed("hostaddr", "one IP address")?;
        let host = given
            .get("host")
            .or(given.get("hostaddr"))
            .unwrap_or(SOCKET_DIRECTORY);
        if host.contains(',') {
            return Err(refusal("`host` must name one server"));
        }
        let port = given.parsed("port", "a port's number")?.unwrap_or(5432);
        let (mode, check) = given.protection(is_local(host, address), mode_in_url)?;
        let mut config = Config::new();
        config.host(host).port(port).ssl_mode(mode);
        config.application_name(given.get("application_name").unwrap_or("eccd"));
        address.map(|address| config.hostaddr(address));
        given.get("user").map(|user| config.user(user));
        given.get("dbname").map(|name| config.dbname(name));
        given.get("options").map(|options| config.options(options));
        given
            .password(host, port)
            .map(|password| config.password(password));
        config.channel_binding(match given.get("channel_binding") {
            Some("disable") => ChannelBinding::Disable,
            Some("prefer") | None => ChannelBinding::Prefer,
            Some("require") => ChannelBinding::Require,
            Some(_) => {
                return Err(refusal(
                    "`channel_binding` must be disable, prefer or require",
                ));
            }
        });
        let (certificate, key) = (given.path("sslcert"), given.path("sslkey"));
        if certificate.is_some() != key.is_some() {
            return Err(refusal("`sslcert` and `sslkey` go together"));
        }
        let seconds =
            given.parsed::<std::num::NonZeroU16>("connect_timeout", "1 to 65535 seconds")?;
        Ok(Self {
            config,
            check,
            roots: given.path("sslrootcert").filter(|path| path != "system"),
            identity: certificate.zip(key),
            connect_timeout: seconds.map(|seconds| Duration::from_secs(seconds.get().into())),
        })
    }
}

/// Nothing here connects.
#[cfg(test)]
mod tests {
    use super::*;

    const VERIFIED: (SslMode, Check) = (SslMode::Require, Check::AuthorityAndName);
    const OPTIONAL: (SslMode, Check) = (SslMode::Prefer, Check::Nothing);

    /// `case` is what follows `postgres://`, then any variables.
    fn read(case: &str) -> Result<Settings, String> {
        let mut words = case.split(' ');
        let url = format!("postgres://{}", words.next().unwrap());
        let variables = HashMap::<_, _>::from_iter(words.filter_map(|word| word.split_once('=')));
        Settings::new(&url, |name| {
            variables.get(name).map(|value| (*value).into())
        })
        .map_err(|error| error.to_string())
    }

    #[test]
    fn off_loopback_the_server_is_verified_unless_the_url_says_otherwise() {
        for (case, expected) in [
            ("db.example/keys", VERIFIED),
            ("192.0.2.1/keys", VERIFIED),
            ("[2001:db8::1]/keys", VERIFIED),
            ("localhost.example/keys", VERIFIED),
            ("localhost/keys?host=db.example", VERIFIED),
            ("localhost/keys?hostaddr=192.0.2.1", VERIFIED),
            ("localhost/keys PGHOSTADDR=192.0.2.1", VERIFIED),
            ("/keys PGHOST=db.example", VERIFIED),
            ("db.example/keys?sslmode=", VERIFIED),
            ("db.example/keys?sslrootcert=system", VERIFIED),
            (
                "db.example/keys?sslmode=verify-full PGSSLMODE=disable",
                VERIFIED,
            ),
            ("localhost/keys?sslrootcert=ca.pem", VERIFIED),
            ("localhost/keys PGSSLMODE=verify-full", VERIFIED),
            ("localhost/keys", OPTIONAL),
            ("127.0.0.1/keys", OPTIONAL),
            ("[::1]:6432/keys", OPTIONAL),
            ("%2Frun%2Fpostgresql/keys", OPTIONAL),
            ("/keys", OPTIONAL),
            ("db.example/keys?sslmode=prefer", OPTIONAL),
            (
                "db.example/keys?sslmode=disable",
                (SslMode::Disable, Check::Nothing),
            ),
            (
                "db.example/keys?sslmode=require",
                (SslMode::Require, Check::Nothing),
            ),
            (
                "db.example/keys?sslmode=require&sslrootcert=ca.pem",
                (SslMode::Require, Check::Authority),
            ),
        ] {
            let settings = read(case).unwrap();
            assert_eq!(
                (settings.config.get_ssl_mode(), settings.check),
                expected,
                "{case}"
            );
        }
    }

    #[test]
    fn what_is_not_honoured_is_refused_by_name_and_no_secret_is_quoted() {
        for (case, words) in [
            ("u:hunter2@h/d?sslMode=require", "`sslMode`"),
            ("u:hunter2@h/d?ssl_mode=require", "`ssl_mode`"),
            ("u:hunter2@h/d?ssl=true", "`ssl`"),
            ("h/d?sslpassword=hunter2", "`sslpassword`"),
            ("h/d?sslcrl=list.pem", "`sslcrl`"),
            ("h/d?sslmode=hunter2", "`sslmode` must be"),
            ("localhost/d PGSSLMODE=verify_full", "`sslmode` must be"),
            ("h/d PGSSLMODE=disable", "PGSSLMODE"),
            ("h/d PGSSLCRL=list.pem", "PGSSLCRL"),
            ("h/d?sslmode=verify-ca", "system's authorities"),
            ("h/d?channel_binding=yes", "`channel_binding`"),
            ("h/d?sslkey=key.pem", "go together"),
            ("a,b/d", "one server"),
            ("u:1?hunter2=x@h/d", "one of its parameters"),
            ("h/d?password=a&hunter2", "one of its parameters"),
            ("u:1/hunter2@h/d", "percent-encode"),
            ("u:1#hunter2@h/d", "percent-encode"),
            ("u:hunter2/x@h/d", "percent-encode"),
        ] {
            let message = read(case).err().expect(case);
            assert!(
                message.contains(words) && !message.contains("hunter2"),
                "{case}: {message}"
            );
        }
    }

    #[test]
    fn the_url_comes_before_the_variables() {
        let config = read("a%40b:p%2F@h/d PGUSER=other PGPORT=6432")
            .unwrap()
            .config;
        assert_eq!(
            (config.get_user(), config.get_ports()),
            (Some("a@b"), &[6432][..])
        );
        assert_eq!(config.get_password(), Some(&b"p/"[..]));
    }
}
