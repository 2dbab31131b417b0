//! Writes the schema as tables, and as calls of the `message!`, `oneof!` and `jobs!` macros.

use heck::{ToSnakeCase, ToUpperCamelCase};
use protox::prost_reflect::{
    DynamicMessage, FieldDescriptor, FileDescriptor, Kind, MessageDescriptor, MethodDescriptor,
    Value,
};

type Code = Result<String, String>;

fn option(options: &DynamicMessage, name: &str) -> Option<Value> {
    let found = options.extensions().find(|(key, _)| key.name() == name);
    found.map(|(_, value)| value.clone())
}

fn flag(field: &FieldDescriptor, name: &str) -> Option<bool> {
    option(&field.options(), name)?.as_bool()
}

fn route(rpc: &MethodDescriptor) -> Option<String> {
    option(&rpc.options(), "route")?.as_str().map(str::to_owned)
}

fn rpcs(schema: &FileDescriptor) -> Vec<MethodDescriptor> {
    let services = schema.services();
    Vec::from_iter(services.flat_map(|service| Vec::from_iter(service.methods())))
}

/// What the options say of a field.
struct Marks {
    secret: bool,
    required: bool,
    always: bool,
}

fn marks(field: &FieldDescriptor) -> Result<Marks, String> {
    let secret = match (flag(field, "secret"), field.kind()) {
        (None, Kind::Bytes | Kind::String) => {
            return Err(format!(
                "{} must set the option (secret)",
                field.full_name()
            ));
        }
        (secret, _) => secret == Some(true),
    };
    let required = flag(field, "required_in_json") == Some(true);
    let is_request = field.parent_message().name().ends_with("Request");
    Ok(Marks {
        secret,
        required,
        always: required || !(is_request || flag(field, "omitted_if_empty") == Some(true)),
    })
}

pub fn messages(schema: &FileDescriptor) -> Code {
    let write = |message: MessageDescriptor| {
        let choice = message.oneofs().find(|choice| !choice.is_synthetic());
        match choice {
            Some(choice) if choice.fields().len() == message.fields().len() => {
                Ok(oneof(&message, choice.name()))
            }
            Some(_) => Err(format!(
                "{} has a oneof, so the JSON mapping lets it have nothing else",
                message.name()
            )),
            None => plain(&message),
        }
    };
    schema.messages().map(write).collect()
}

fn plain(message: &MessageDescriptor) -> Code {
    let mut fields = String::new();
    for field in message.fields() {
        let (
            name,
            Marks {
                secret,
                required,
                always,
            },
        ) = (field.name(), marks(&field)?);
        fields += &format!(
            "    r#{name} {name:?} secret={secret} required={required} always={always},\n"
        );
    }
    Ok(format!("message!({} {{\n{fields}}});\n", message.name()))
}

fn oneof(message: &MessageDescriptor, field: &str) -> String {
    let module = message.name().to_snake_case();
    let variant = |field: FieldDescriptor| {
        let name = field.name();
        format!("    {} {name:?},\n", name.to_upper_camel_case())
    };
    let variants: String = message.fields().map(variant).collect();
    let (name, choice) = (message.name(), field.to_upper_camel_case());
    format!("oneof!({name}.{field}: {module}::{choice} {{\n{variants}}});\n")
}

fn field_info(field: FieldDescriptor) -> Code {
    let shape = match (field.kind(), field.is_list()) {
        (Kind::Bytes, false) => "Bytes",
        (Kind::Bytes, true) => "BytesList",
        (Kind::String, false) => "Text",
        _ => "Other",
    };
    let column = field.kind() == Kind::Bytes || flag(&field, "column") == Some(true);
    let (name, number, optional) = (field.name(), field.number(), field.supports_presence());
    let Marks {
        secret,
        required,
        always,
    } = marks(&field)?;
    Ok(format!(
        "    FieldInfo {{ name: {name:?}, number: {number}, shape: Shape::{shape}, optional: {optional}, \
         secret: {secret}, column: {column}, required_in_json: {required}, always_in_json: {always} }},\n"
    ))
}

/// Each message's `FIELDS`, and the tables `MESSAGES` and `ROUTES`.
pub fn schema(schema: &FileDescriptor) -> Code {
    let (mut code, mut messages, mut routes) = (String::new(), String::new(), String::new());
    for message in schema.messages() {
        let (name, fields) = (
            message.name(),
            message.fields().map(field_info).collect::<Code>()?,
        );
        code += &format!("impl v1::{name} {{ pub const FIELDS: &[FieldInfo] = &[\n{fields}]; }}\n");
        messages += &format!("    ({name:?}, v1::{name}::FIELDS),\n");
    }
    for rpc in rpcs(schema) {
        if let Some(route) = route(&rpc) {
            let parts = route.split_once(' ');
            let (method, path) = parts.ok_or(format!("the route {route:?} lacks its method"))?;
            routes += &format!("    ({:?}, {method:?}, {path:?}),\n", rpc.name());
        }
    }
    Ok(format!(
        "{code}const MESSAGES: &[(&str, &[FieldInfo])] = &[\n{messages}];\n\
         const ROUTES: &[(&str, &str, &str)] = &[\n{routes}];\n"
    ))
}

/// One row for each field of `Job`, from the RPC that takes its type.
pub fn jobs(schema: &FileDescriptor) -> Code {
    let job = schema.messages().find(|message| message.name() == "Job");
    let with_fields = |message: MessageDescriptor| {
        let fields = message.fields().map(|field| format!("r#{}", field.name()));
        format!(
            "{} {{ {} }}",
            message.name(),
            Vec::from_iter(fields).join(" ")
        )
    };
    let mut rows = String::new();
    for field in job.ok_or("the schema lacks Job")?.fields() {
        let name = field.name();
        let rpc = (rpcs(schema).into_iter())
            .find(|rpc| Kind::Message(rpc.input()) == field.kind())
            .ok_or(format!("the job {name} has no RPC"))?;
        let route = route(&rpc).unwrap_or_default();
        let path = route.strip_prefix("POST ");
        let path = path.ok_or(format!("{} needs a route that takes POST", rpc.name()))?;
        rows += &format!(
            "    {} = {}, {} -> {}, {name:?}, {path:?}, \"/ecc.v1.Ecc/{}\";\n",
            name.to_upper_camel_case(),
            field.number(),
            with_fields(rpc.input()),
            with_fields(rpc.output()),
            rpc.name(),
        );
    }
    Ok(format!("jobs! {{\n{rows}}}\n"))
}
