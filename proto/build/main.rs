//! Compiles the schema without protoc: prost's types, tonic's stubs and our own tables.

mod tables;

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

const SCHEMA: &str = "ecc/v1/ecc.proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SCHEMA}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut compiler = protox::Compiler::new(["."])?;
    compiler.include_source_info(true).include_imports(true);
    compiler.open_file(SCHEMA)?;
    let descriptors = compiler.file_descriptor_set();
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;

    let schema = compiler.descriptor_pool().get_file_by_name(SCHEMA);
    let schema = schema.ok_or("the schema has no descriptor")?;
    fs::write(out.join("messages.rs"), tables::messages(&schema)?)?;
    fs::write(out.join("schema.rs"), tables::schema(&schema)?)?;
    fs::write(out.join("jobs.rs"), tables::jobs(&schema)?)?;

    tonic_prost_build::configure()
        .build_transport(false)
        .skip_debug(["."])
        .btree_map(".")
        .compile_fds(descriptors)?;
    Ok(())
}
