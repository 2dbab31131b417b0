//! What a workload shows to log in to a role.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use zeroize::Zeroizing;

use super::{Connection, Error};
use crate::v1::admin_client::AdminClient;
use crate::v1::{LoginRequest, LoginResponse};

/// The server's limit on a JWT, in UTF-16 and with room for white space.
const MAX_FILE_BYTES: usize = 64 << 10;

/// Holds without a timeout too, since a login that hangs keeps all later ones from starting.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

type Jwt = Zeroizing<String>;

/// A role, and the proof that it admits us.
#[derive(Clone)]
pub struct Login {
    role: String,
    jwt: Option<Arc<dyn Fn() -> Result<Jwt, String> + Send + Sync>>,
}

impl Login {
    /// By the JSON Web Token in a file, which is read anew at each login.
    pub fn by_jwt_file(role: &str, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::by_jwt(role, move || read(&path))
    }

    /// By the JSON Web Token that `source` gives at each login. It may block.
    pub fn by_jwt(
        role: &str,
        source: impl Fn() -> Result<Jwt, String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            jwt: Some(Arc::new(source)),
            ..Self::by_certificate(role)
        }
    }

    /// By the certificate of [`Options::identity`](super::Options::identity).
    pub fn by_certificate(role: &str) -> Self {
        Self {
            role: role.into(),
            jwt: None,
        }
    }

    /// Whether the text has the three parts of a signed JWT. Every JWT takes the same branches.
    pub fn is_jwt(text: &str) -> bool {
        let is_word = |part: &str| !part.is_empty() && part.bytes().all(|c| c.is_ascii_graphic());
        text.split('.').count() == 3 && text.split('.').all(is_word) && !text.contains('"')
    }

    async fn jwt(&self) -> Result<Jwt, Error> {
        let Some(source) = self.jwt.clone() else {
            return Ok(Jwt::default());
        };
        let jwt = tokio::task::spawn_blocking(move || source()).await;
        jwt.unwrap_or_else(|_| Err("the source of the JWT has stopped".into()))
            .map_err(Error::options)
    }

    pub(super) async fn ask(self, connection: Connection) -> Result<LoginResponse, Error> {
        let ask = async {
            let request = LoginRequest {
                jwt: self.jwt().await?.to_string(),
                role: self.role,
            };
            let answer = AdminClient::new(connection).login(request).await?;
            Ok(answer.into_inner())
        };
        let answer = tokio::time::timeout(LONGEST_WAIT, ask).await;
        answer.unwrap_or_else(|_| Err(Error::timed_out()))
    }
}

/// The path is never shown, in case a JWT was given for it.
fn read(path: &Path) -> Result<Jwt, String> {
    // Never regrown, so no copy is left behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(MAX_FILE_BYTES + 64));
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read the JWT file: {error}"))?;
    let text = Zeroizing::new(encoding_rs::UTF_8.decode(&bytes).0.into_owned());
    match bytes.len() <= MAX_FILE_BYTES && Login::is_jwt(text.trim()) {
        true => Ok(Zeroizing::new(text.trim().into())),
        false => Err("the JWT file must hold one JSON Web Token and nothing else".into()),
    }
}

#[test]
fn a_jwt_in_place_of_its_path_is_not_shown() {
    let error = read(Path::new("eyJhbGci.eyJzdWIi.c2VjcmV0")).unwrap_err();
    assert!(error.contains("cannot read") && !error.contains("c2VjcmV0"));
}
