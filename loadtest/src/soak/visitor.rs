//! A workload that logs in again and again, while its role is replaced.

use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use eccd_proto::client::{Client, Error};
use eccd_proto::v1::*;
use serde_json::json;

use crate::target::Target;

const LOGINS_TO_A_ROLE: u64 = 20;

/// The role trusts the key that it may sign with, and has that key's name.
pub struct Visitor {
    target: Target,
    admin: Client,
    key: String,
    logins: u64,
    last_token: Option<String>,
}

impl Visitor {
    pub fn new(admin: &Target, key: String) -> Result<Self> {
        Ok(Self {
            target: admin.clone(),
            admin: admin.control()?,
            key,
            logins: 0,
            last_token: None,
        })
    }

    /// Changes with each role, which ends the logins to the one before.
    fn subject(&self) -> String {
        (self.logins / LOGINS_TO_A_ROLE).to_string()
    }

    async fn sign(&self, token: String) -> Result<Result<SignResponse, Error>> {
        let sign = SignRequest {
            key: self.key.clone(),
            message: Some(Vec::new()),
            ..Default::default()
        };
        Ok(self
            .target
            .with_token(Some(token))
            .control()?
            .call(sign)
            .await)
    }

    async fn replace_role(&mut self) -> Result<()> {
        let (mut admin, name) = (self.admin.admin(), self.key.clone());
        let keys = admin
            .get_key_jwks(GetKeyRequest { name: name.clone() })
            .await;
        let role = CreateRoleRequest {
            keys: vec![name.clone()],
            name,
            jobs: vec!["sign".into()],
            issuer: "soak".into(),
            audience: "eccd".into(),
            subject: self.subject(),
            jwks: eccd_proto::json::to_string(keys.map_err(Error::from)?.get_ref()),
            ..Default::default()
        };
        admin.create_role(role).await.map_err(Error::from)?;
        tokio::time::sleep(self.target.propagation).await;
        if let Some(token) = self.last_token.take() {
            let refusal = self.sign(token).await?.err();
            ensure!(
                refusal.is_some_and(|error| error.reason == "INVALID_TOKEN"),
                "a login outlasted its role"
            );
        }
        Ok(())
    }

    pub async fn act(&mut self) -> Result<()> {
        if self.logins.is_multiple_of(LOGINS_TO_A_ROLE) {
            self.replace_role().await?;
        }
        let end = SystemTime::UNIX_EPOCH.elapsed()? + Duration::from_hours(1);
        let claims =
            json!({"iss": "soak", "aud": "eccd", "sub": self.subject(), "exp": end.as_secs()});
        let issue = JwtSignRequest {
            key: self.key.clone(),
            claims: claims.to_string(),
            ..Default::default()
        };
        let request = LoginRequest {
            role: self.key.clone(),
            jwt: self.admin.call(issue).await?.token,
        };
        let login = self
            .admin
            .admin()
            .login(request)
            .await
            .map_err(Error::from)?;
        let token = login.into_inner().token;
        self.sign(token.clone()).await??;
        (self.logins, self.last_token) = (self.logins + 1, Some(token));
        Ok(())
    }

    pub async fn leave(self) -> Result<()> {
        let deleted = self
            .admin
            .admin()
            .delete_role(DeleteRoleRequest { name: self.key })
            .await;
        Ok(deleted.map(drop).map_err(Error::from)?)
    }
}
