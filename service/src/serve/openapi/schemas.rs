//! The schema's messages as JSON schemas, by the rules of `eccd_proto::json`.

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{
    FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet, MethodDescriptorProto,
};
use serde_json::{Map, Value, json};

// Field numbers in descriptor.proto, which make up the path of a comment.
const FILE_MESSAGE: i32 = 4;
const FILE_SERVICE: i32 = 6;
const MEMBER: i32 = 2;

pub struct Schema(FileDescriptorProto);

fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

pub fn reference(message: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{}", short(message))})
}

pub fn one_line(comment: &str) -> String {
    comment.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// OpenAPI 3.0 ignores whatever stands beside a reference.
fn described(mut schema: Value, comment: &str) -> Value {
    if !comment.is_empty() && schema.get("$ref").is_none() {
        schema["description"] = one_line(comment).into();
    }
    schema
}

fn field_type(field: &FieldDescriptorProto) -> Value {
    let one = match (field.r#type(), field.type_name()) {
        (Type::Bool, _) => json!({"type": "boolean"}),
        (Type::String, _) => json!({"type": "string"}),
        (Type::Bytes, _) => json!({"type": "string", "format": "byte"}),
        (Type::Uint32, _) => {
            json!({"type": "integer", "format": "int64", "minimum": 0, "maximum": u32::MAX})
        }
        (Type::Uint64, _) => json!({"type": "integer", "minimum": 0}),
        (_, ".google.protobuf.Duration") => json!({"type": "string", "example": "60s"}),
        (_, ".google.protobuf.Timestamp") => json!({"type": "string", "format": "date-time"}),
        // The schema's maps are all of text.
        (Type::Message, name) if name.ends_with("Entry") => {
            return json!({"type": "object", "additionalProperties": {"type": "string"}});
        }
        (Type::Message, name) => reference(name),
        (other, _) => unreachable!("{other:?} has no JSON mapping"),
    };
    match field.label() {
        Label::Repeated => json!({"type": "array", "items": one}),
        _ => one,
    }
}

impl Schema {
    pub fn load() -> Self {
        let files =
            FileDescriptorSet::decode(eccd_proto::DESCRIPTORS).expect("a compiler made them");
        let ours = files
            .file
            .into_iter()
            .find(|file| file.package() == "ecc.v1");
        Self(ours.expect("the schema is among its descriptors"))
    }

    fn comment(&self, path: &[i32]) -> &str {
        let mut places = self
            .0
            .source_code_info
            .iter()
            .flat_map(|info| &info.location);
        let place = places.find(|place| place.path == path);
        place.map_or("", |place| place.leading_comments().trim())
    }

    /// Each with the name of its service and its comment.
    pub fn rpcs(&self) -> impl Iterator<Item = (&str, &MethodDescriptorProto, &str)> {
        (0..)
            .zip(&self.0.service)
            .flat_map(move |(outer, service)| {
                let comment = move |inner| self.comment(&[FILE_SERVICE, outer, MEMBER, inner]);
                (0..)
                    .zip(&service.method)
                    .map(move |(inner, rpc)| (service.name(), rpc, comment(inner)))
            })
    }

    pub fn messages(&self) -> Map<String, Value> {
        let names = self.0.message_type.iter().map(|message| message.name());
        names
            .map(|name| (name.to_owned(), self.message(name)))
            .collect()
    }

    /// Whether callers write this message, rather than only read it.
    fn is_input(&self, name: &str) -> bool {
        let holds = |field: &FieldDescriptorProto| short(field.type_name()) == name;
        let mut holders = self
            .0
            .message_type
            .iter()
            .filter(|message| message.field.iter().any(holds));
        name.ends_with("Request") || holders.any(|holder| self.is_input(holder.name()))
    }

    pub fn message(&self, name: &str) -> Value {
        let found = (0..)
            .zip(&self.0.message_type)
            .find(|(_, message)| message.name() == short(name));
        let (outer, message) = found.expect("RPCs use the schema's own messages");
        let input = self.is_input(message.name());
        let infos = eccd_proto::schema::fields(message.name()).unwrap_or_default();
        let (mut schema, mut required) = (json!({"type": "object", "properties": {}}), Vec::new());
        for (inner, field) in (0..).zip(&message.field) {
            let comment = self.comment(&[FILE_MESSAGE, outer, MEMBER, inner]);
            schema["properties"][field.name()] = described(field_type(field), comment);
            let info = infos.iter().find(|info| info.name == field.name());
            let info = info.expect("the table is of the same schema");
            if info.required_in_json || !input && info.always_in_json && !info.optional {
                required.push(field.name());
            }
            if field.oneof_index.is_some() && !field.proto3_optional() {
                (schema["minProperties"], schema["maxProperties"]) = (1.into(), 1.into());
            }
        }
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        // Unknown fields are refused, but answers may gain some.
        if input {
            schema["additionalProperties"] = false.into();
        }
        described(schema, self.comment(&[FILE_MESSAGE, outer]))
    }
}
