//! `/openapi.json`, derived from the schema's descriptors so that it cannot fall behind.

mod schemas;

use std::sync::LazyLock;

use axum::Router;
use axum::routing::get;
use eccd_engine::error::Code;
use http::header::CONTENT_TYPE;
use prost_types::MethodDescriptorProto;
use serde_json::{Map, Value, json};

use schemas::{Schema, reference};

const DESCRIPTION: &str = "Hashing, key exchange and signing on elliptic curves. Which fields a \
    job needs depends on its algorithm, so few are marked as required. A null counts as absent.";

pub(crate) fn routes() -> Router {
    static TEXT: LazyLock<String> = LazyLock::new(|| document().to_string());
    let serve = async || ([(CONTENT_TYPE, "application/json")], TEXT.as_str());
    Router::new().route("/openapi.json", get(serve))
}

fn document() -> Value {
    let (schema, mut paths) = (Schema::load(), json!({}));
    for (service, rpc, comment) in schema.rpcs() {
        if let Some((method, path)) = eccd_proto::schema::route(rpc.name()) {
            let mut operation = operation(&schema, rpc, method, path);
            operation["summary"] = schemas::one_line(comment).into();
            operation["tags"] = json!([service]);
            paths[path][method.to_ascii_lowercase()] = operation;
        }
    }
    json!({
        "openapi": "3.0.3",
        "info": {"title": "eccd", "version": crate::VERSION, "description": DESCRIPTION},
        "paths": paths,
        // On loopback, jobs that touch no stored key need no token.
        "security": [{"token": []}, {}],
        "components": {
            "schemas": schema.messages(),
            "responses": {"Error": answer("The request failed.", "ErrorResponse")},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    })
}

fn answer(description: &str, message: &str) -> Value {
    json!({"description": description, "content": content(reference(message))})
}

fn content(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

/// A field goes in the path if the route names it, else in the body of a POST, else in the query.
fn operation(schema: &Schema, rpc: &MethodDescriptorProto, method: &str, path: &str) -> Value {
    let error = |code: &Code| {
        let response = json!({"$ref": "#/components/responses/Error"});
        (code.http().as_str().to_owned(), response)
    };
    let mut responses: Map<_, _> = Code::ALL.iter().map(error).collect();
    responses.insert("200".into(), answer("Done.", rpc.output_type()));

    let (mut request, mut parameters) = (schema.message(rpc.input_type()), Vec::new());
    if let Some(fields) = request["properties"].as_object_mut() {
        fields.retain(|name, field| {
            let place = match (path.contains(&format!("{{{name}}}")), method) {
                (true, _) => "path",
                (false, "POST") => return true,
                (false, _) => "query",
            };
            let required = place == "path";
            parameters
                .push(json!({"name": name, "in": place, "required": required, "schema": field}));
            false
        });
    }
    let mut operation =
        json!({"operationId": rpc.name(), "parameters": parameters, "responses": responses});
    if method == "POST" {
        let whole = parameters.is_empty();
        let body = if whole {
            reference(rpc.input_type())
        } else {
            request
        };
        operation["requestBody"] = json!({"required": whole, "content": content(body)});
    }
    operation
}

#[cfg(test)]
mod tests {
    use eccd_proto::JobKind;

    use super::*;

    #[test]
    fn every_job_has_its_route_and_its_place_in_a_batch() {
        let document = document();
        for kind in JobKind::ALL {
            let body = &document["paths"][kind.route()]["post"]["requestBody"]["content"];
            let in_batch = &document["components"]["schemas"]["Job"]["properties"][kind.name()];
            assert!(in_batch["$ref"].is_string(), "{kind:?}");
            assert_eq!(*body, content(in_batch.clone()), "{kind:?}");
        }
    }

    #[test]
    fn every_reference_resolves() {
        let document = document();
        let text = document.to_string();
        let references: Vec<_> = text.split("\"$ref\":\"#").skip(1).collect();
        assert!(references.len() > JobKind::ALL.len());
        for rest in references {
            let pointer = rest.split('"').next().unwrap();
            assert!(document.pointer(pointer).is_some(), "{pointer}");
        }
    }
}
