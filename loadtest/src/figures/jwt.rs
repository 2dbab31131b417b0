//! What `jwt_sign` costs beyond a `sign` of the same signing input.

use anyhow::{Context, Result, bail};
use base64ct::{Base64UrlUnpadded, Encoding};
use eccd_proto::v1::{SignRequest, SignResponse, job::Request, job_result::Response};

use super::rig::{Contender, Lab, ROUNDS, run_rounds};
use super::table::Table;
use super::{GRPC_BULK, HTTP_SINGLES, JSON_BULK};
use crate::jobs::Case;
use crate::load::Load;

fn as_sign(case: &Case) -> Result<Case> {
    let (Request::JwtSign(request), Response::JwtSign(answer)) = (&case.request, &case.expected)
    else {
        bail!("the job is not jwt_sign");
    };
    let (signed, signature) = answer
        .token
        .rsplit_once('.')
        .context("the token has no signature")?;
    let sign = SignRequest {
        key: request.key.clone(),
        message: Some(signed.into()),
        ..Default::default()
    };
    let expected = SignResponse {
        signature: Base64UrlUnpadded::decode_vec(signature).map_err(anyhow::Error::msg)?,
        key_version: answer.key_version,
        ..Default::default()
    };
    Ok(Case {
        request: sign.into(),
        expected: expected.into(),
        random: None,
    })
}

pub async fn measure(lab: &Lab) -> Result<Table> {
    let (mut table, mut rig) = (
        Table::of_cases("`jwt_sign`, on one core"),
        lab.rig(1, 8).await?,
    );
    let signs = rig
        .cases("jwt_sign")
        .await?
        .iter()
        .map(as_sign)
        .collect::<Result<Vec<_>>>()?;
    for shape in [HTTP_SINGLES, JSON_BULK, GRPC_BULK] {
        let load = Load::new(&rig.target, &lab.reference, signs.clone(), shape)?;
        let mut pair = [
            rig.contender("jwt_sign", shape).await?,
            Contender::new(format!("sign in {shape}"), load, lab).await?,
        ];
        run_rounds(&mut pair, ROUNDS).await?;
        table.add(pair[0].cpu_over(
            &pair[1],
            format!("{shape}: CPU of `jwt_sign` over that of `sign`"),
        )?);
    }
    Ok(table)
}
