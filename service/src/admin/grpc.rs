//! `ecc.v1.Admin` over gRPC.

use eccd_proto::v1::admin_server::{Admin, AdminServer};
use eccd_proto::v1::*;
use tonic::{Request, Response, Status};

use super::MAX_REQUEST_BYTES;
use crate::access::Caller;

pub(super) struct Rpcs;

pub(super) fn service() -> AdminServer<Rpcs> {
    AdminServer::new(Rpcs).max_decoding_message_size(MAX_REQUEST_BYTES)
}

macro_rules! rpcs {
    ($($call:ident($request:ty) -> $response:ty;)*) => {
        #[tonic::async_trait]
        impl Admin for Rpcs {
            $(async fn $call(&self, request: Request<$request>) -> Result<Response<$response>, Status> {
                let (_, mut extensions, message) = request.into_parts();
                let caller = extensions.remove().unwrap_or(Caller::anonymous());
                Ok(Response::new(super::$call(caller, message).await?))
            })*

            async fn login(&self, request: Request<LoginRequest>) -> Result<Response<LoginResponse>, Status> {
                let (_, mut extensions, message) = request.into_parts();
                Ok(Response::new(super::login(extensions.remove(), message).await?))
            }

            async fn get_key_jwks(&self, request: Request<GetKeyRequest>) -> Result<Response<Jwks>, Status> {
                let (_, mut extensions, message) = request.into_parts();
                let caller = extensions.remove().unwrap_or(Caller::anonymous());
                Ok(Response::new(match super::published_jwks(extensions.get(), &message.name, super::jwks_of) {
                    Some(set) => set?,
                    None => super::get_key_jwks(caller, message).await?,
                }))
            }
        }
    };
}

rpcs! {
    create_key(CreateKeyRequest) -> Key;
    list_keys(ListKeysRequest) -> ListKeysResponse;
    get_key(GetKeyRequest) -> Key;
    configure_key(ConfigureKeyRequest) -> Key;
    rotate_key(RotateKeyRequest) -> Key;
    activate_key(KeyVersionRequest) -> Key;
    retire_key(KeyVersionRequest) -> Key;
    restore_key(KeyVersionRequest) -> Key;
    export_key(KeyVersionRequest) -> ExportKeyResponse;
    delete_key(KeyVersionRequest) -> DeleteKeyResponse;
    get_jwks(GetJwksRequest) -> Jwks;
    create_token(CreateTokenRequest) -> Token;
    list_tokens(ListTokensRequest) -> ListTokensResponse;
    delete_token(DeleteTokenRequest) -> DeleteTokenResponse;
    create_role(CreateRoleRequest) -> Role;
    list_roles(ListRolesRequest) -> ListRolesResponse;
    delete_role(DeleteRoleRequest) -> DeleteRoleResponse;
}
